/* The sorter's items, and the temporary file that holds them in sorted batches. */
#ifndef RETRYCAP_REPORT_SPILL_H
#define RETRYCAP_REPORT_SPILL_H

#include "sorter.h"

enum { ENTRY_SIZE_MAX = 4096 };

struct entry {
    struct sort_key key;
    uint64_t size; /* of the whole entry, padded to whole words */
    uint64_t item[];
};

/* Entries in memory. */
struct load {
    char *bytes;
    size_t used;
    const struct entry **entries;
    size_t count;
};

int compare_keys(const struct sort_key *a, const struct sort_key *b);
struct load load_new(size_t size);
void load_sort(struct load *load);
void load_free(struct load *load);

struct spill *spill_new(size_t load_size);
void spill_free(struct spill *spill);

/* Takes the load and leaves an empty one. A thread sorts and writes it while the caller goes on. */
void spill_write(struct spill *spill, struct load *load);

/* Merges all that was written. NULL at the end. */
const struct entry *spill_first(struct spill *spill);
const struct entry *spill_next(struct spill *spill);

#endif
