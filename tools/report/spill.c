#include "spill.h"

#include "../common/fatal.h"
#include "../common/say.h"
#include "heap.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW_MAX = 64 << 10 };

/* A sorted stretch of the file, read through a window. */
struct batch {
    uint64_t begin;
    uint64_t end;
    uint64_t offset; /* of the window in the file */
    size_t filled;
    char *window;
    const struct entry *entry;
};

struct spill {
    FILE *file;
    size_t load_size;
    struct load load; /* the writer's, while `writing` */
    pthread_t writer;
    bool writing;
    char buffer[WINDOW_MAX];

    struct batch *batches;
    size_t batch_count;
    char *windows;
    size_t window_size;
    struct heap merge;
};

static bool batch_before(const void *a, const void *b)
{
    const struct batch *left = a;
    const struct batch *right = b;
    return compare_entries(&left->entry, &right->entry) < 0;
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
    struct phrase path = say("%s/retrycap-report-XXXXXX", temporary_folder());
    int descriptor = mkstemp(path.text);
    FILE *file = descriptor < 0 || unlink(path.text) ? NULL : fdopen(descriptor, "w+");
    if (!file)
        file_failed();
    setvbuf(file, NULL, _IONBF, 0);
    return file;
}

struct spill *spill_new(size_t load_size)
{
    struct spill *spill = allocated(calloc(1, sizeof *spill));
    spill->file = open_nameless_file();
    spill->load_size = load_size;
    spill->load = load_new(load_size);
    spill->merge.before = batch_before;
    return spill;
}

static void *write_load(void *context)
{
    struct spill *spill = context;
    struct load *load = &spill->load;
    load_sort(load);
    for (size_t index = 0; index < load->count;) {
        size_t used = 0;
        for (; index < load->count && used + ENTRY_SIZE_MAX <= sizeof spill->buffer; index++) {
            memcpy(spill->buffer + used, load->entries[index], load->entries[index]->size);
            used += load->entries[index]->size;
        }
        if (fwrite(spill->buffer, 1, used, spill->file) != used)
            file_failed();
    }
    load->used = load->count = 0;
    return NULL;
}

static void finish_writing(struct spill *spill)
{
    if (spill->writing)
        pthread_join(spill->writer, NULL);
    spill->writing = false;
}

void spill_free(struct spill *spill)
{
    finish_writing(spill);
    fclose(spill->file);
    load_free(&spill->load);
    free(spill->merge.items);
    free(spill->windows);
    free(spill->batches);
    free(spill);
}

void spill_write(struct spill *spill, struct load *load)
{
    size_t count = spill->batch_count++;
    spill->batches = allocated(reallocarray(spill->batches, count + 1, sizeof(struct batch)));
    uint64_t begin = count ? spill->batches[count - 1].end : 0;
    spill->batches[count] = (struct batch){.begin = begin, .end = begin + load->used};

    finish_writing(spill);
    struct load empty = spill->load;
    spill->load = *load;
    *load = empty;
    spill->writing = !pthread_create(&spill->writer, NULL, write_load, spill);
    if (!spill->writing)
        write_load(spill);
}

/* Moves to the entry `at` bytes into the window. False at the batch's end. */
static bool batch_seek(const struct spill *spill, struct batch *batch, size_t at)
{
    if (batch->offset + at == batch->end)
        return false;
    batch->entry = (const struct entry *)(batch->window + at);
    if (at + sizeof(struct entry) <= batch->filled && at + batch->entry->size <= batch->filled)
        return true;
    batch->offset += at;
    batch->filled = min_u64(spill->window_size, batch->end - batch->offset);
    batch->entry = (const struct entry *)batch->window;
    if (pread(fileno(spill->file), batch->window, batch->filled, (off_t)batch->offset) !=
        (ssize_t)batch->filled)
        file_failed();
    return true;
}

/* The windows take the place of the load in memory. */
static void open_windows(struct spill *spill)
{
    finish_writing(spill);
    load_free(&spill->load);
    size_t share = spill->load_size / spill->batch_count / ENTRY_SIZE_MAX * ENTRY_SIZE_MAX;
    spill->window_size = min_u64(max_u64(share, ENTRY_SIZE_MAX), WINDOW_MAX);
    spill->windows = allocated(calloc(spill->batch_count, spill->window_size));
    spill->merge.items = allocated(calloc(spill->batch_count, sizeof(void *)));
}

static const struct entry *least_entry(const struct spill *spill)
{
    return spill->merge.count ? ((const struct batch *)spill->merge.items[0])->entry : NULL;
}

const struct entry *spill_first(struct spill *spill)
{
    if (!spill->windows)
        open_windows(spill);
    spill->merge.count = 0;
    for (size_t index = 0; index < spill->batch_count; index++) {
        struct batch *batch = &spill->batches[index];
        batch->window = spill->windows + index * spill->window_size;
        batch->offset = batch->begin;
        batch->filled = 0;
        if (batch_seek(spill, batch, 0))
            heap_push(&spill->merge, batch);
    }
    return least_entry(spill);
}

const struct entry *spill_next(struct spill *spill)
{
    if (!spill->merge.count)
        return NULL;
    struct batch *least = spill->merge.items[0];
    size_t at = (size_t)((const char *)least->entry - least->window) + least->entry->size;
    (batch_seek(spill, least, at) ? heap_sink_first : heap_drop_first)(&spill->merge);
    return least_entry(spill);
}
