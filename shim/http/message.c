/* Drives llhttp over one message. It reads a byte at a time, and most of a head is headers that
 * matter to nobody here, so it is shown only the start line, the framing headers and the body. */
#include "message.h"

#include <string.h>

static void begin_head(struct message *message, uint32_t start_line_length)
{
    message->part = MESSAGE_HEAD;
    message->in_headers = start_line_length;
    message->head_bytes = start_line_length;
    message->line_length = 0;
}

void message_start(struct message *message, struct stream *stream, const struct dialect *dialect)
{
    llhttp_init(&message->parser, dialect->type, &dialect->callbacks);
    /* Odd bytes in a trailer do not change where a message ends. */
    llhttp_set_lenient_headers(&message->parser, 1);
    message->parser.data = stream;
    begin_head(message, 0);
}

void message_start_after(struct message *message, const llhttp_t *parser, uint32_t length)
{
    message->parser = *parser;
    begin_head(message, length);
}

int message_on_complete(llhttp_t *parser)
{
    ((struct message *)parser)->part = MESSAGE_DONE;
    return HPE_PAUSED;
}

static void give_up(struct message *message)
{
    message->part = message->part == MESSAGE_HEAD ? MESSAGE_BAD_HEAD : message->part;
    stream_stop(message->parser.data);
}

/* Returns how many of the bytes belong to the message. */
APART FLAT static size_t show(struct message *message, struct span bytes)
{
    llhttp_errno_t error = llhttp_execute(&message->parser, bytes.start, span_length(bytes));
    if (error == HPE_PAUSED)
        return (size_t)(llhttp_get_error_pos(&message->parser) - bytes.start);
    if (UNLIKELY(error != HPE_OK))
        give_up(message);
    return span_length(bytes);
}

/* The start of a line that is long or comes in pieces. */
APART static struct span gather(struct message *message, struct span piece)
{
    struct stream *stream = message->parser.data;
    char *line = stream->lines[message == &stream->request];
    size_t kept = min_u64(span_length(piece), LINE_KEPT - message->line_length);
    memcpy(line + message->line_length, piece.start, kept);
    if (message == &stream->request && !message->line_length)
        hasher_start(&stream->hasher);
    if (message == &stream->request)
        hasher_add(&stream->hasher, piece.start + kept, span_length(piece) - kept);
    message->line_length += (uint32_t)kept;
    return span_at(line, message->line_length);
}

/* Nearly every message is framed by one Content-Length that is just a number. Anything else is for
 * llhttp to accept or reject. */
static bool take_plain_length(llhttp_t *parser, struct span value)
{
    enum { LAST_TESTED_LLHTTP = 9 };
    uint64_t length;
    if (LLHTTP_VERSION_MAJOR > LAST_TESTED_LLHTTP || parser->flags ||
        !span_take_number(&value, &length) || !span_is_empty(value))
        return false;
    parser->content_length = length;
    parser->flags = F_CONTENT_LENGTH;
    return true;
}

static void read_line(struct message *message, const struct dialect *dialect, struct span line)
{
    if ((unsigned char)line.start[0] <= ' ') {
        bool folded = line.start[0] == ' ' || line.start[0] == '\t';
        if (!folded)
            show(message, line);
        /* The rest of a request's header might be all that tells two calls apart. */
        if (folded ? dialect->type == HTTP_REQUEST : message->part == MESSAGE_HEAD)
            give_up(message);
        return;
    }
    const struct known_header *header =
        dialect->type == HTTP_REQUEST ? request_header_of(line) : reply_header_of(line);
    if (!header)
        return;
    if (!is_framing_header(header))
        dialect->on_header(message->parser.data, header, line);
    else if (UNLIKELY(is_long(line)))
        give_up(message);
    else if (header->header != HEADER_CONTENT_LENGTH ||
             !take_plain_length(&message->parser, header_value(header, line)))
        show(message, line);
}

/* These two take what there is before `limit`, and return where they stopped. */
static const char *take_start_line(struct message *message, const char *at, const char *limit)
{
    const char *end = memchr(at, '\n', (size_t)(limit - at));
    at += show(message, (struct span){at, (end ? end + 1 : limit)});
    message->in_headers = end && message->parser.http_major;
    return at;
}

static const char *take_header(struct message *message, const struct dialect *dialect,
                               const char *at, const char *limit)
{
    const char *end = memchr(at, '\n', (size_t)(limit - at));
    if (UNLIKELY(!end)) {
        gather(message, (struct span){at, limit});
        return limit;
    }
    struct span line = (struct span){at, end + 1};
    if (UNLIKELY(message->line_length || span_length(line) >= LINE_KEPT)) {
        line = gather(message, line);
        message->line_length = 0;
    }
    read_line(message, dialect, line);
    return end + 1;
}

size_t message_parse(struct message *message, const struct dialect *dialect, struct span bytes)
{
    if (message->part != MESSAGE_HEAD)
        return show(message, bytes);
    const char *at = bytes.start;
    const char *limit = at + min_u64(span_length(bytes), HEAD_MAX - message->head_bytes);
    while (!message->in_headers && at < limit && message->part == MESSAGE_HEAD)
        at = take_start_line(message, at, limit);
    while (at < limit && message->part == MESSAGE_HEAD)
        at = take_header(message, dialect, at, limit);
    message->head_bytes += (uint32_t)(at - bytes.start);
    if (UNLIKELY(message->part == MESSAGE_HEAD && message->head_bytes >= HEAD_MAX))
        give_up(message);
    return (size_t)(at - bytes.start);
}
