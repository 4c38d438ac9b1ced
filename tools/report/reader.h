/* Reads one log, from a file or from memory. It prints nothing. */
#ifndef RETRYCAP_REPORT_READER_H
#define RETRYCAP_REPORT_READER_H

#include "event.h"

enum { LINE_BYTES_MAX = 1 << 20, SKIPS_NAMED_MAX = 20 };

/* Why reading stopped early, at line `lines`. */
enum stop { STOP_NONE, STOP_LONG_LINE, STOP_NEWER_FORMAT, STOP_READ_ERROR };

struct skip {
    uint64_t line;
    enum line why;
    const char *field; /* for LINE_BAD_FIELD */
};

struct reader {
    struct event_parser parser;
    void (*take)(void *context, const struct event *event);
    void *context;
    enum stop stop;
    uint64_t lines;
    uint64_t records;
    uint64_t skipped;
    struct skip skips[SKIPS_NAMED_MAX]; /* the first ones */
};

void reader_open(struct reader *reader, void (*take)(void *context, const struct event *event),
                 void *context);
void reader_close(struct reader *reader);

/* Reads the whole lines among these bytes, and returns how many bytes they took. With `at_end`,
 * what follows the last newline is a line too. */
size_t reader_feed(struct reader *reader, const char *bytes, size_t length, bool at_end);

void reader_skip(struct reader *reader, struct skip skip);

/* Reads to the end, and calls `take` on this thread only. After STOP_READ_ERROR, errno has the
 * cause. */
void reader_drain(struct reader *reader, int descriptor);

#endif
