/* A fixed table that threads and processes share without a lock. A key can live only in its own
 * small set of slots, and a full set evicts. Keys are hashes and never 0. An entry can be evicted
 * while it is in use; its fields are atomic, so the worst result is one misjudged attempt. */
#ifndef RETRYCAP_TABLE_H
#define RETRYCAP_TABLE_H

#include "base.h"

enum { TABLE_WAYS = 8 };

#define NO_SLOT SIZE_MAX

/* The first member of every entry: what a full set evicts by. */
struct usage {
    _Atomic uint64_t seen_ns; /* 0: the entry is finished with */
    _Atomic uint32_t repeats;
};

struct table {
    _Atomic uint64_t *keys;
    void *entries;
    size_t capacity;
    size_t entry_size;
    void (*retire)(void *entry, void *context); /* empties an evicted entry; NULL: with zeros */
    void *context;
};

#define TABLE(key_array, entry_array) \
    ((struct table){.keys = (key_array), \
                    .entries = (entry_array), \
                    .capacity = COUNT_OF(key_array), \
                    .entry_size = sizeof(entry_array)[0]})

static inline size_t table_set(size_t capacity, size_t ways, uint64_t key)
{
    return key % (capacity / ways) * ways;
}

static inline size_t table_search(const _Atomic uint64_t *keys, size_t capacity, size_t ways,
                                  uint64_t key)
{
    size_t first = table_set(capacity, ways, key);
#pragma GCC unroll 8
    for (size_t way = 0; way < ways; way++)
        if (LOAD(keys[first + way]) == key)
            return first + way;
    return NO_SLOT;
}

/* The key's entry, or NULL. */
static inline void *table_find(struct table table, uint64_t key)
{
    size_t slot = table_search(table.keys, table.capacity, TABLE_WAYS, key);
    return slot == NO_SLOT ? NULL : (char *)table.entries + slot * table.entry_size;
}

/* The key's entry, which is empty if it is new, marked as seen now. */
void *table_claim(struct table table, uint64_t key, uint64_t now_ns);

/* memset and memcpy for shared memory, a word at a time. Sizes are multiples of 8. */
void shared_clear(void *shared, size_t size);
void shared_copy(void *to, const void *from, size_t size);

#endif
