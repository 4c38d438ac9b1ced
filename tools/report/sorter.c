#include "sorter.h"

#include "fatal.h"
#include "heap.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW_MIN = 4096, WINDOW_MAX = 64 << 10 };

struct entry {
    struct sort_key key;
    uint32_t size; /* of the whole entry, padded to whole words */
    uint64_t item[];
};

/* A sorted stretch of the file, read through a window. */
struct batch {
    uint64_t begin;
    uint64_t end;
    uint64_t offset; /* of the window in the file */
    size_t filled;
    char *window;
    const struct entry *entry;
};

struct sorter {
    size_t keep;
    uint64_t added;
    uint64_t taken;

    char *arena;
    size_t arena_size;
    size_t arena_used;
    const struct entry **entries;
    size_t entry_count;
    const struct entry *last_kept; /* once `keep` are known, nothing after it matters */

    FILE *file;
    struct batch *batches;
    size_t batch_count;
    size_t window_size;
    struct heap merge;
};

static int compare_keys(const struct sort_key *a, const struct sort_key *b)
{
    for (size_t word = 0; word < SORT_KEY_WORDS; word++)
        if (a->words[word] != b->words[word])
            return a->words[word] < b->words[word] ? -1 : 1;
    return 0;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = *(const struct entry *const *)left;
    const struct entry *b = *(const struct entry *const *)right;
    int order = compare_keys(&a->key, &b->key);
    if (order || a->size != b->size)
        return order ? order : (int)a->size - (int)b->size;
    return memcmp(a->item, b->item, a->size - sizeof *a);
}

static bool batch_before(const void *a, const void *b)
{
    const struct batch *left = a;
    const struct batch *right = b;
    return compare_entries(&left->entry, &right->entry) < 0;
}

static void sort_entries(struct sorter *sorter)
{
    qsort(sorter->entries, sorter->entry_count, sizeof(void *), compare_entries);
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

_Noreturn static void file_failed(void)
{
    err(EXIT_TROUBLE, "a log this large is sorted in a temporary file, but %s (TMPDIR) failed",
        temporary_folder());
}

static FILE *open_nameless_file(void)
{
    char *path = NULL;
    if (asprintf(&path, "%s/retrycap-report-XXXXXX", temporary_folder()) < 0)
        file_failed();
    int descriptor = mkstemp(path);
    FILE *file = descriptor < 0 || unlink(path) ? NULL : fdopen(descriptor, "w+");
    if (!file)
        file_failed();
    free(path);
    return file;
}

static void write_batch(struct sorter *sorter)
{
    static char buffer[WINDOW_MAX];
    if (!sorter->file)
        sorter->file = open_nameless_file();
    sort_entries(sorter);
    for (size_t index = 0; index < sorter->entry_count;) {
        size_t used = 0;
        for (; index < sorter->entry_count && used + WINDOW_MIN <= sizeof buffer; index++) {
            memcpy(buffer + used, sorter->entries[index], sorter->entries[index]->size);
            used += sorter->entries[index]->size;
        }
        if (fwrite(buffer, 1, used, sorter->file) != used || fflush(sorter->file))
            file_failed();
    }
    size_t count = sorter->batch_count++;
    sorter->batches = allocated(reallocarray(sorter->batches, count + 1, sizeof(struct batch)));
    uint64_t begin = count ? sorter->batches[count - 1].end : 0;
    sorter->batches[count] = (struct batch){.begin = begin, .end = begin + sorter->arena_used};
    sorter->arena_used = sorter->entry_count = 0;
}

static void keep_the_first(struct sorter *sorter)
{
    char *arena = allocated(malloc(sorter->arena_size));
    sort_entries(sorter);
    sorter->arena_used = 0;
    sorter->entry_count = sorter->keep;
    for (size_t index = 0; index < sorter->keep; index++) {
        const struct entry *entry = sorter->entries[index];
        sorter->last_kept = memcpy(arena + sorter->arena_used, entry, entry->size);
        sorter->entries[index] = sorter->last_kept;
        sorter->arena_used += entry->size;
    }
    free(sorter->arena);
    sorter->arena = arena;
}

struct sorter *sorter_new(size_t memory_bytes, size_t keep)
{
    struct sorter *sorter = allocated(calloc(1, sizeof *sorter));
    sorter->keep = keep;
    sorter->arena_size = keep ? (keep + 1) * WINDOW_MIN : max_u64(memory_bytes, WINDOW_MIN);
    sorter->arena = allocated(malloc(sorter->arena_size));
    sorter->entries = allocated(calloc(sorter->arena_size / sizeof(struct entry), sizeof(void *)));
    sorter->merge.before = batch_before;
    return sorter;
}

void sorter_free(struct sorter *sorter)
{
    if (sorter->file)
        (void)fclose(sorter->file);
    free(sorter->merge.items);
    free(sorter->batches);
    free(sorter->entries);
    free(sorter->arena);
    free(sorter);
}

void sorter_add(struct sorter *sorter, struct sort_key key, const void *item, size_t size)
{
    size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    size_t entry_size = sizeof(struct entry) + words * sizeof(uint64_t);
    sorter->added++;
    if (sorter->last_kept && compare_keys(&key, &sorter->last_kept->key) > 0)
        return;
    if (sorter->arena_used + entry_size > sorter->arena_size)
        (sorter->keep ? keep_the_first : write_batch)(sorter);

    struct entry *entry = (struct entry *)(sorter->arena + sorter->arena_used);
    *entry = (struct entry){key, (uint32_t)entry_size};
    entry->item[words - 1] = 0;
    memcpy(entry->item, item, size);
    sorter->arena_used += entry_size;
    sorter->entries[sorter->entry_count++] = entry;
}

uint64_t sorter_count(const struct sorter *sorter)
{
    return sorter->added;
}

/* Moves to the entry `at` bytes into the window. False at the batch's end. */
static bool batch_seek(const struct sorter *sorter, struct batch *batch, size_t at)
{
    if (batch->offset + at == batch->end)
        return false;
    batch->entry = (const struct entry *)(batch->window + at);
    if (at + sizeof(struct entry) <= batch->filled && at + batch->entry->size <= batch->filled)
        return true;
    batch->offset += at;
    batch->filled = min_u64(sorter->window_size, batch->end - batch->offset);
    batch->entry = (const struct entry *)batch->window;
    if (pread(fileno(sorter->file), batch->window, batch->filled, (off_t)batch->offset) !=
        (ssize_t)batch->filled)
        file_failed();
    return true;
}

/* The arena has done its work by now, and becomes the batches' windows. */
static void start_merge(struct sorter *sorter)
{
    if (!sorter->merge.items) {
        write_batch(sorter);
        size_t share = sorter->arena_size / sorter->batch_count / WINDOW_MIN * WINDOW_MIN;
        sorter->window_size = min_u64(max_u64(share, WINDOW_MIN), WINDOW_MAX);
        free(sorter->arena);
        sorter->arena = allocated(calloc(sorter->batch_count, sorter->window_size));
        sorter->merge.items = allocated(calloc(sorter->batch_count, sizeof(void *)));
    }
    sorter->merge.count = 0;
    for (size_t index = 0; index < sorter->batch_count; index++) {
        struct batch *batch = &sorter->batches[index];
        batch->window = sorter->arena + index * sorter->window_size;
        batch->offset = batch->begin;
        batch->filled = 0;
        if (batch_seek(sorter, batch, 0))
            heap_push(&sorter->merge, batch);
    }
}

static const void *current_item(const struct sorter *sorter)
{
    if (sorter->taken >= (sorter->keep ? min_u64(sorter->keep, sorter->added) : sorter->added))
        return NULL;
    if (!sorter->file)
        return sorter->entries[sorter->taken]->item;
    const struct batch *least = sorter->merge.items[0];
    return least->entry->item;
}

const void *sorter_first(struct sorter *sorter)
{
    (sorter->file ? start_merge : sort_entries)(sorter);
    sorter->taken = 0;
    return current_item(sorter);
}

const void *sorter_next(struct sorter *sorter)
{
    if (sorter->merge.count) {
        struct batch *least = sorter->merge.items[0];
        size_t at = (size_t)((const char *)least->entry - least->window) + least->entry->size;
        (batch_seek(sorter, least, at) ? heap_sink_first : heap_drop_first)(&sorter->merge);
    }
    sorter->taken++;
    return current_item(sorter);
}
