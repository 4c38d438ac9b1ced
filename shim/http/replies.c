/* The incoming half of a stream: from bytes to outcomes. */
#include "message.h"

#include "clock.h"

#include <string.h>

enum { STATUS_SWITCHING = 101, STATUS_NO_CONTENT = 204, STATUS_NOT_MODIFIED = 304 };
enum { FIRST_REDIRECT_STATUS = 300, NO_BODY = 1 };

/* Every reply has a date, but only a failure's is of any use. */
static void on_header(struct stream *stream, const struct known_header *header, struct span line)
{
    if ((header->header != HEADER_DATE || stream->reply.parser.status_code >= FIRST_ERROR_STATUS) &&
        !is_long(line))
        reply_note_header(&stream->notes, header->header, header_value(header, line));
}

static bool is_interim(unsigned status)
{
    return status < FIRST_FINAL_STATUS && status != STATUS_SWITCHING;
}

static bool opens_tunnel(const struct exchange *exchange, unsigned status)
{
    return exchange->asks == ASKS_TUNNEL && status < FIRST_REDIRECT_STATUS;
}

/* Some versions of llhttp believe the Content-Length of a 304, which is that of the cached copy. */
static bool has_body(const struct exchange *exchange, unsigned status)
{
    return exchange->asks != ASKS_HEAD && !opens_tunnel(exchange, status) &&
           status != STATUS_NO_CONTENT && status != STATUS_NOT_MODIFIED;
}

/* A success counts from its head, since a streamed reply may go on for hours. */
static void settle_oldest(struct stream *stream)
{
    struct exchange *exchange = oldest_exchange(stream);
    struct reply_notes *notes = &stream->notes;
    notes->reply.status = stream->reply.parser.status_code;
    const struct reply *reply = reply_finish(notes, reply_has_date(notes) ? clock_wall_ns() : 0);
    struct result result = classify_reply(exchange->attempt.policy, reply);
    exchange->progress = outcome_is_good(result.outcome) ? SUCCEEDING : SETTLED;
    stream->owner->settle(&exchange->attempt, &result);
}

FLAT static int on_head_complete(llhttp_t *parser)
{
    struct stream *stream = parser->data;
    stream->reply.part = MESSAGE_BODY;
    if (is_interim(parser->status_code))
        return NO_BODY;
    if (!stream->count && !request_judge_early(stream))
        return PARSE_STOP;

    settle_oldest(stream);
    return has_body(oldest_exchange(stream), parser->status_code) ? PARSE_ON : NO_BODY;
}

static const struct dialect replies = {
    HTTP_RESPONSE,
    {.on_headers_complete = on_head_complete, .on_message_complete = message_on_complete},
    on_header,
};

/* Nearly every reply begins so, and need not be parsed to be known. */
#define USUAL_STATUS "HTTP/1.1 200 OK\r\n"
enum { USUAL_LENGTH = sizeof USUAL_STATUS - 1 };

COLD void reply_prepare(struct stream *stream)
{
    message_start(&stream->reply, stream, &replies);
    message_parse(&stream->reply, &replies, span_at(USUAL_STATUS, USUAL_LENGTH));
    stream->after_usual_status = stream->reply.parser;
}

/* Returns how many of the bytes that took. */
static size_t begin_reply(struct stream *stream, struct span bytes)
{
    stream->notes = (struct reply_notes){0};
    stream->shape = SHAPE_IN_LINE;
    if (span_length(bytes) < USUAL_LENGTH || memcmp(bytes.start, USUAL_STATUS, USUAL_LENGTH)) {
        message_start(&stream->reply, stream, &replies);
        return 0;
    }
    message_start_after(&stream->reply, &stream->after_usual_status, USUAL_LENGTH);
    return USUAL_LENGTH;
}

static void end_reply(struct stream *stream)
{
    unsigned status = stream->reply.parser.status_code;
    stream->reply.part = MESSAGE_NONE;
    if (is_interim(status))
        return;
    struct exchange *exchange = oldest_exchange(stream);
    drop_oldest_exchange(stream);
    if (status == STATUS_SWITCHING) {
        stream_stop(stream);
    } else if (opens_tunnel(exchange, status)) {
        stream->route += exchange->attempt.destination_key;
        stream->peer = NULL;
    } else if (exchange->ends_at == NEVER) {
        /* Answered before it was complete. If the rest of its body follows, that will not parse. */
        stream->request.part = MESSAGE_NONE;
        stream->parsed = stream->written;
    }
}

/* A crude server may put its body straight after the status line, and close. That is no lost reply.
 * Only a head that never ends can be mistaken for one, so only unfinished heads are looked at. */
APART static void note_shape(struct stream *stream, struct span bytes)
{
    for (size_t i = 0; i < span_length(bytes) && stream->shape != SHAPE_BODY_TOO_SOON; i++) {
        char byte = bytes.start[i];
        if (stream->shape == SHAPE_IN_LINE)
            stream->shape = byte == '\n' ? SHAPE_IN_NAME : SHAPE_IN_LINE;
        else if (byte == ':')
            stream->shape = SHAPE_IN_LINE;
        else if (!is_letter(byte) && !is_digit(byte) && !is_one_of(byte, "-_.\r"))
            stream->shape = SHAPE_BODY_TOO_SOON;
    }
}

APART FLAT void stream_received(struct stream *stream, const char *bytes, size_t length)
{
    struct message *reply = &stream->reply;
    for (size_t done = 0; done < length && stream->following == FOLLOWING_HTTP;) {
        struct span rest = span_at(bytes + done, length - done);
        if (reply->part == MESSAGE_NONE) {
            if (!stream->count && stream->request.part != MESSAGE_BODY) {
                stream_stop(stream); /* the peer speaks unasked */
                return;
            }
            done += begin_reply(stream, rest);
        }
        done += message_parse(reply, &replies, span_at(bytes + done, length - done));
        if (UNLIKELY(reply->part == MESSAGE_HEAD))
            note_shape(stream, rest);
        if (reply->part == MESSAGE_DONE && !stream_is_stopped(stream))
            end_reply(stream);
    }
}

/* Some programs read no further than the status. */
enum ending reply_break_off(struct stream *stream, enum ending ending)
{
    const struct message *reply = &stream->reply;
    if (reply->part != MESSAGE_HEAD)
        return ending;
    if (stream->shape == SHAPE_BODY_TOO_SOON)
        ending = ENDING_UNSEEN;
    if (!is_by_peer(ending) && stream->count && reply->parser.status_code >= FIRST_FINAL_STATUS)
        settle_oldest(stream);
    return ending;
}
