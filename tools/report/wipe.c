#include "wipe.h"

#include <string.h>

enum { BLOCK_KEYS = 128, HEAD_SIZE = offsetof(struct budget, destination_keys) };

#define SIZE_OF(member) sizeof(((struct budget *)0)->member)
#define TABLE_SIZE(keys, entries) (SIZE_OF(keys) + SIZE_OF(entries))

_Static_assert(sizeof(struct budget) ==
                   HEAD_SIZE + TABLE_SIZE(destination_keys, destinations) +
                       TABLE_SIZE(bank_keys, banks) + SIZE_OF(shelf) +
                       TABLE_SIZE(call_keys, calls) + TABLE_SIZE(series_keys, series) +
                       TABLE_SIZE(process_keys, processes) + TABLE_SIZE(section_keys, sections),
               "budget_wipe() must know every table");

/* An entry without a key is zeros already. Returns how many had one. */
static size_t wipe_table(struct table table)
{
    static const uint64_t no_keys[BLOCK_KEYS];
    size_t used = 0;
    for (size_t first = 0; first < table.capacity; first += BLOCK_KEYS) {
        size_t count = min_u64(BLOCK_KEYS, table.capacity - first);
        if (!memcmp((const void *)&table.keys[first], no_keys, count * sizeof no_keys[0]))
            continue;
        for (size_t slot = first; slot < first + count; slot++) {
            if (!LOAD(table.keys[slot]))
                continue;
            STORE(table.keys[slot], 0);
            memset((char *)table.entries + slot * table.entry_size, 0, table.entry_size);
            used++;
        }
    }
    return used;
}

void budget_wipe(struct budget *budget)
{
    memset(budget, 0, HEAD_SIZE);
    wipe_table(TABLE(budget->destination_keys, budget->destinations));
    wipe_table(TABLE(budget->call_keys, budget->calls));
    wipe_table(TABLE(budget->series_keys, budget->series));
    wipe_table(TABLE(budget->process_keys, budget->processes));
    wipe_table(TABLE(budget->section_keys, budget->sections));
    /* A bank is shelved only when its set is full, which takes more than one. */
    if (wipe_table(TABLE(budget->bank_keys, budget->banks)) > 1)
        memset((void *)budget->shelf, 0, sizeof budget->shelf);
}
