/* Feeds a reader from a descriptor. Parsing is three quarters of a report's work, so each block is
 * cut into parts, and a thread parses each but the first. */
#include "reader.h"

#include "../common/fatal.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 20, PART_BYTES_MIN = 32 << 10, HELPERS_MAX = 3 };

struct helper {
    pthread_t thread;
    struct reader reader;
    const char *bytes;
    size_t length;
    size_t used;
    char *events; /* one after the other, each at its own size */
    size_t events_size;
    size_t events_capacity;
};

static void keep_event(void *context, const struct event *event)
{
    struct helper *helper = context;
    if (helper->events_size + event->size > helper->events_capacity) {
        helper->events_capacity += BLOCK_BYTES;
        helper->events = allocated(realloc(helper->events, helper->events_capacity));
    }
    memcpy(helper->events + helper->events_size, event, event->size);
    helper->events_size += event->size;
}

static void *help(void *context)
{
    struct helper *helper = context;
    helper->reader.lines = helper->reader.records = helper->reader.skipped = 0;
    helper->events_size = 0;
    helper->used = reader_feed(&helper->reader, helper->bytes, helper->length, false);
    return NULL;
}

/* Leaves the reader as if it had read the helper's lines itself. */
static void take_over(struct reader *reader, const struct helper *helper)
{
    const struct reader *other = &helper->reader;
    struct event event;
    for (size_t at = 0; at < helper->events_size; at += event.size) {
        memcpy(&event.size, helper->events + at + offsetof(struct event, size), sizeof event.size);
        memcpy(&event, helper->events + at, event.size);
        reader->take(reader->context, &event);
    }
    uint64_t named = min_u64(other->skipped, SKIPS_NAMED_MAX);
    for (const struct skip *skip = other->skips; skip < other->skips + named; skip++)
        reader_skip(reader, (struct skip){reader->lines + skip->line, skip->why, skip->field});
    reader->skipped += other->skipped - named;
    reader->lines += other->lines;
    reader->records += other->records;
    reader->stop = other->stop;
    reader->parser.version = other->parser.version;
}

/* Gives away parts from the end, so whatever no thread takes is left at the start. */
static size_t feed_in_parts(struct reader *reader, struct helper *helpers, const char *bytes,
                            size_t length)
{
    size_t started = 0;
    for (size_t parts = min_u64(length / PART_BYTES_MIN, HELPERS_MAX + 1); parts > 1; parts--) {
        struct helper *helper = &helpers[started];
        const char *newline = memrchr(bytes, '\n', length - length / parts);
        if (!newline)
            break;
        helper->bytes = newline + 1;
        helper->length = (size_t)(bytes + length - helper->bytes);
        if (pthread_create(&helper->thread, NULL, help, helper))
            break;
        length -= helper->length;
        started++;
    }
    size_t used = reader_feed(reader, bytes, length, false);
    while (started--) {
        pthread_join(helpers[started].thread, NULL);
        used += helpers[started].used;
        if (!reader->stop)
            take_over(reader, &helpers[started]);
    }
    return used;
}

void reader_drain(struct reader *reader, int descriptor)
{
    char *buffer = allocated(malloc(LINE_BYTES_MAX + BLOCK_BYTES));
    struct helper helpers[HELPERS_MAX] = {0};
    size_t held = 0;
    for (struct helper *helper = helpers; helper < helpers + HELPERS_MAX; helper++)
        reader_open(&helper->reader, keep_event, helper);
    for (ssize_t got = 1; got && !reader->stop;) {
        got = read(descriptor, buffer + held, BLOCK_BYTES);
        if (got < 0) {
            reader->stop = errno == EINTR ? STOP_NONE : STOP_READ_ERROR;
            continue;
        }
        held += (size_t)got;
        size_t used = got ? feed_in_parts(reader, helpers, buffer, held)
                          : reader_feed(reader, buffer, held, true);
        held -= used;
        memmove(buffer, buffer + used, held);
    }
    for (struct helper *helper = helpers; helper < helpers + HELPERS_MAX; helper++) {
        reader_close(&helper->reader);
        free(helper->events);
    }
    free(buffer);
}
