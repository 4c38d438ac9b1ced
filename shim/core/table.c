#include "table.h"

typedef uint64_t __attribute__((may_alias)) shared_word;

enum { STORMING = 4, HEAVIEST = 64 };

void shared_clear(void *shared, size_t size)
{
    for (size_t i = 0; i < size / 8; i++)
        __atomic_store_n((shared_word *)shared + i, 0, __ATOMIC_RELAXED);
}

void shared_copy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size / 8; i++) {
        uint64_t word = __atomic_load_n((const shared_word *)from + i, __ATOMIC_RELAXED);
        __atomic_store_n((shared_word *)to + i, word, __ATOMIC_RELAXED);
    }
}

static struct usage *usage_at(struct table table, size_t slot)
{
    return (struct usage *)((char *)table.entries + slot * table.entry_size);
}

/* Entries that have been repeated are safe from any flood of one-offs, and storms from any flood of
 * short retries, as long as they fill no more than half of the set. Past that they compete by idle
 * time over repeats, or else calls that were given up would keep every new failure out. */
static size_t least_missed(struct table table, size_t first, uint64_t now_ns)
{
    size_t repeated = 0, storming = 0;
    for (size_t slot = first; slot < first + TABLE_WAYS; slot++) {
        if (!LOAD(table.keys[slot]))
            return slot;
        uint32_t repeats = LOAD(usage_at(table, slot)->repeats);
        repeated += repeats > 0;
        storming += repeats >= STORMING;
    }

    size_t victim = first;
    uint64_t stalest = 0;
    for (size_t slot = first; slot < first + TABLE_WAYS; slot++) {
        uint64_t seen_ns = LOAD(usage_at(table, slot)->seen_ns);
        uint64_t repeats = LOAD(usage_at(table, slot)->repeats);
        if (!seen_ns)
            return slot;
        if (repeats && (repeats >= STORMING ? storming : repeated) <= TABLE_WAYS / 2)
            continue;
        uint64_t staleness = 1 + excess(now_ns, seen_ns) / min_u64(1 + repeats, HEAVIEST);
        if (staleness > stalest) {
            stalest = staleness;
            victim = slot;
        }
    }
    return victim;
}

void *table_claim(struct table table, uint64_t key, uint64_t now_ns)
{
    size_t first = table_set(table.capacity, TABLE_WAYS, key);
    struct usage *entry = table_find(table, key);
    for (int tries = 0; !entry && tries < CAS_TRIES; tries++) {
        size_t slot = least_missed(table, first, now_ns);
        uint64_t evicted = LOAD(table.keys[slot]);
        /* Somebody else may have added the key while the victim was being chosen. */
        entry = table_find(table, key);
        if (entry || !CAS(table.keys[slot], &evicted, key))
            continue;
        entry = usage_at(table, slot);
        if (evicted && table.retire)
            table.retire(entry, table.context);
        else if (evicted)
            shared_clear(entry, table.entry_size);
    }
    entry = entry ? entry : usage_at(table, first);
    STORE(entry->seen_ns, now_ns);
    return entry;
}
