#include "reader.h"

static const char byte_order_mark[] = "\xEF\xBB\xBF";
static const char record_start[] = "{\"v\":";

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

static enum line read_record(struct reader *reader, const char *line, size_t length)
{
    struct event event;
    enum line found = event_parse(&reader->parser, line, length, &event);
    if (found == LINE_RECORD) {
        reader->records++;
        reader->take(reader->context, &event);
    }
    return found;
}

static const char *trimmed_end(const char *line, const char *end)
{
    while (line < end && is_blank(end[-1]))
        end--;
    return end;
}

/* A torn line has no newline, so the record that was appended next stands on the same line. */
static enum line read_pieces(struct reader *reader, const char *line, const char *end)
{
    enum line worst = LINE_RECORD;
    while (line < end) {
        const char *next =
            memmem(line + 1, (size_t)(end - line - 1), record_start, strlen(record_start));
        next = next ? next : end;
        if (read_record(reader, line, (size_t)(trimmed_end(line, next) - line)) != LINE_RECORD)
            worst = LINE_TORN;
        line = next;
    }
    return worst;
}

void reader_skip(struct reader *reader, struct skip skip)
{
    if (reader->skipped < SKIPS_NAMED_MAX)
        reader->skips[reader->skipped] = skip;
    reader->skipped++;
}

static void read_line(struct reader *reader, const char *line, const char *end)
{
    /* Files that were joined have a mark in the middle. */
    if (end - line >= 3 && !memcmp(line, byte_order_mark, 3))
        line += 3;
    while (line < end && is_blank(line[0]))
        line++;
    end = trimmed_end(line, end);
    if (line == end)
        return;

    enum line found = read_record(reader, line, (size_t)(end - line));
    if (found == LINE_TORN)
        found = read_pieces(reader, line, end);
    if (found == LINE_NEWER)
        reader->stop = STOP_NEWER_FORMAT;
    else if (found != LINE_RECORD)
        reader_skip(reader, (struct skip){reader->lines, found, reader->parser.bad_field});
}

size_t reader_feed(struct reader *reader, const char *bytes, size_t length, bool at_end)
{
    size_t used = 0;
    while (used < length && !reader->stop) {
        const char *line = bytes + used;
        const char *newline = memchr(line, '\n', length - used);
        size_t line_length = newline ? (size_t)(newline - line) : length - used;
        bool too_long = line_length > LINE_BYTES_MAX;
        if (!newline && !at_end && !too_long)
            break;
        reader->lines++;
        if (too_long)
            reader->stop = STOP_LONG_LINE;
        else
            read_line(reader, line, line + line_length);
        used += line_length + (newline != NULL);
    }
    return used;
}

void reader_open(struct reader *reader, void (*take)(void *context, const struct event *event),
                 void *context)
{
    *reader = (struct reader){.take = take, .context = context};
    event_parser_open(&reader->parser);
}

void reader_close(struct reader *reader)
{
    event_parser_close(&reader->parser);
}
