#include "load.h"

#include "../common/fatal.h"

#include <string.h>

int compare_keys(const struct sort_key *a, const struct sort_key *b)
{
    for (size_t word = 0; word < SORT_KEY_WORDS; word++)
        if (a->words[word] != b->words[word])
            return a->words[word] < b->words[word] ? -1 : 1;
    return 0;
}

int compare_entries(const void *left, const void *right)
{
    const struct entry *a = *(const struct entry *const *)left;
    const struct entry *b = *(const struct entry *const *)right;
    int order = compare_keys(&a->key, &b->key);
    if (order || a->size != b->size)
        return order ? order : (int)a->size - (int)b->size;
    return memcmp(a->item, b->item, a->size - sizeof *a);
}

struct load load_new(size_t size)
{
    return (struct load){.bytes = allocated(malloc(size)),
                         .entries = allocated(calloc(size / sizeof(struct entry), sizeof(void *)))};
}

void load_sort(struct load *load)
{
    if (load->count)
        qsort(load->entries, load->count, sizeof(void *), compare_entries);
}

void load_free(struct load *load)
{
    free(load->bytes);
    free(load->entries);
    *load = (struct load){0};
}
