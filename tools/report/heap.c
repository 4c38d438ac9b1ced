#include "heap.h"

void heap_push(struct heap *heap, void *item)
{
    size_t at = heap->count++;
    for (; at && heap->before(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

void heap_sink_first(struct heap *heap)
{
    void *item = heap->items[0];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        if (child + 1 < heap->count && heap->before(heap->items[child + 1], heap->items[child]))
            child++;
        if (!heap->before(heap->items[child], item))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = item;
}

void heap_drop_first(struct heap *heap)
{
    heap->items[0] = heap->items[--heap->count];
    heap_sink_first(heap);
}
