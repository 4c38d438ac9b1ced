#include "sorter.h"

#include "../common/fatal.h"
#include "spill.h"

#include <string.h>

struct sorter {
    size_t keep;
    uint64_t added;
    uint64_t taken;
    size_t load_size;
    struct load load;
    const struct entry *last_kept; /* once `keep` are known, nothing after it matters */
    struct spill *spill;           /* NULL while all fits in the load */
};

struct sorter *sorter_new(size_t memory_bytes, size_t keep)
{
    struct sorter *sorter = allocated(calloc(1, sizeof *sorter));
    sorter->keep = keep;
    sorter->load_size = max_u64(keep ? 0 : memory_bytes / 2, (keep + 1) * ENTRY_SIZE_MAX);
    sorter->load = load_new(sorter->load_size);
    return sorter;
}

void sorter_free(struct sorter *sorter)
{
    if (sorter->spill)
        spill_free(sorter->spill);
    load_free(&sorter->load);
    free(sorter);
}

static void keep_the_first(struct sorter *sorter)
{
    struct load kept = load_new(sorter->load_size);
    load_sort(&sorter->load);
    for (size_t index = 0; index < sorter->keep; index++) {
        const struct entry *entry = sorter->load.entries[index];
        sorter->last_kept = memcpy(load_append(&kept, entry->size), entry, entry->size);
    }
    load_free(&sorter->load);
    sorter->load = kept;
}

static void make_room(struct sorter *sorter)
{
    if (sorter->keep) {
        keep_the_first(sorter);
        return;
    }
    if (!sorter->spill)
        sorter->spill = spill_new(sorter->load_size);
    spill_write(sorter->spill, &sorter->load);
}

void sorter_add(struct sorter *sorter, struct sort_key key, const void *item, size_t size)
{
    size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    size_t entry_size = sizeof(struct entry) + words * sizeof(uint64_t);
    sorter->added++;
    if (sorter->last_kept && compare_keys(&key, &sorter->last_kept->key) > 0)
        return;
    if (sorter->load.used + entry_size > sorter->load_size)
        make_room(sorter);
    struct entry *entry = load_append(&sorter->load, entry_size);
    *entry = (struct entry){key, entry_size};
    entry->item[words - 1] = 0;
    memcpy(entry->item, item, size);
}

uint64_t sorter_count(const struct sorter *sorter)
{
    return sorter->added;
}

static const void *item_of(const struct entry *entry)
{
    return entry ? entry->item : NULL;
}

const void *sorter_first(struct sorter *sorter)
{
    sorter->taken = 0;
    if (!sorter->spill) {
        load_sort(&sorter->load);
        return sorter_next(sorter);
    }
    if (sorter->load.count)
        spill_write(sorter->spill, &sorter->load);
    load_free(&sorter->load);
    return item_of(spill_first(sorter->spill));
}

const void *sorter_next(struct sorter *sorter)
{
    if (sorter->spill)
        return item_of(spill_next(sorter->spill));
    if (sorter->taken == min_u64(sorter->keep ? sorter->keep : NEVER, sorter->load.count))
        return NULL;
    return item_of(sorter->load.entries[sorter->taken++]);
}
