/* The sorter's entries in memory. */
#ifndef RETRYCAP_REPORT_LOAD_H
#define RETRYCAP_REPORT_LOAD_H

#include "sorter.h"

enum { ENTRY_SIZE_MAX = 4096 };

struct entry {
    struct sort_key key;
    uint64_t size; /* of the whole entry, padded to whole words */
    uint64_t item[];
};

struct load {
    char *bytes;
    size_t used;
    const struct entry **entries;
    size_t count;
};

int compare_keys(const struct sort_key *a, const struct sort_key *b);

/* For qsort(), on pointers to entries: by key, then size, then bytes. */
int compare_entries(const void *left, const void *right);

struct load load_new(size_t size);
void load_sort(struct load *load);
void load_free(struct load *load);

/* The caller has checked that there is room, and fills the entry in. */
static inline struct entry *load_append(struct load *load, size_t size)
{
    struct entry *entry = (struct entry *)(load->bytes + load->used);
    load->used += size;
    load->entries[load->count++] = entry;
    return entry;
}

#endif
