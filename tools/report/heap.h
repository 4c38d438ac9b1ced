/* Pointers by priority, least first. */
#ifndef RETRYCAP_REPORT_HEAP_H
#define RETRYCAP_REPORT_HEAP_H

#include "base.h"

struct heap {
    void **items; /* the caller's, with room for all that it will push; the least is items[0] */
    size_t count;
    bool (*before)(const void *a, const void *b);
};

void heap_push(struct heap *heap, void *item);

/* Puts the first item in its place, after its priority has changed. */
void heap_sink_first(struct heap *heap);

void heap_drop_first(struct heap *heap);

#endif
