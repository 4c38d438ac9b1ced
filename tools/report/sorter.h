/* Sorts any number of items in a fixed amount of memory. What does not fit goes to a nameless
 * file in TMPDIR. Items with equal keys are ordered by their bytes, so the result does not depend
 * on the order in which they were added. */
#ifndef RETRYCAP_REPORT_SORTER_H
#define RETRYCAP_REPORT_SORTER_H

#include "base.h"

enum { SORT_KEY_WORDS = 5, SORTER_ITEM_MAX = 4000, SORTER_MEMORY = 8 << 20, KEEP_ALL = 0 };

struct sort_key {
    uint64_t words[SORT_KEY_WORDS]; /* most significant first; ascending */
};

/* Only the first `keep` items in sorted order come out, unless it is KEEP_ALL. */
struct sorter *sorter_new(size_t memory_bytes, size_t keep);
void sorter_free(struct sorter *sorter);

void sorter_add(struct sorter *sorter, struct sort_key key, const void *item, size_t size);

/* How many were added, kept or not. */
uint64_t sorter_count(const struct sorter *sorter);

/* Starts from the first item, as often as wanted. Nothing may be added afterwards. */
const void *sorter_first(struct sorter *sorter);

/* NULL at the end. An item is good until the next call, and only its `size` bytes exist. */
const void *sorter_next(struct sorter *sorter);

/* The word that sorts greater values first. */
static inline uint64_t descending(uint64_t value)
{
    return ~value;
}

#endif
