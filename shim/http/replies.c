/* The incoming half of a stream: from bytes, or the lack of them, to outcomes. */
#include "message.h"

#include "clock.h"

enum { STATUS_SWITCHING = 101, STATUS_NO_CONTENT = 204, STATUS_NOT_MODIFIED = 304 };
enum { FIRST_FINAL_STATUS = 200, FIRST_REDIRECT_STATUS = 300, NO_BODY = 1 };

void stream_open(struct stream *stream, const struct stream_owner *owner, struct core *core,
                 bool tls, uint64_t route, const struct place *peer)
{
    stream->owner = owner;
    stream->core = core;
    stream->stopped = stream->opaque = false;
    stream->tls = tls;
    stream->has_carried = false;
    stream->route = route;
    stream->peer = peer;
    stream->written = stream->parsed = stream->aimed_host = 0;
    stream->cut = NEVER;
    stream->request.part = stream->reply.part = MESSAGE_NONE;
    stream->first = stream->count = 0;
}

static struct exchange *oldest(struct stream *stream)
{
    return &stream->exchanges[stream->first];
}

static void drop_oldest(struct stream *stream)
{
    stream->first = (stream->first + 1) % PIPELINE_MAX;
    stream->count--;
}

static int on_value_complete(llhttp_t *parser)
{
    struct stream *stream = parser->data;
    if (stream->reply.header)
        reply_note_header(&stream->notes, stream->reply.header->header,
                          message_value(&stream->reply));
    stream->reply.header = NULL;
    return PARSE_ON;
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
    struct exchange *exchange = oldest(stream);
    struct reply_notes *notes = &stream->notes;
    notes->reply.status = stream->reply.parser.status_code;
    const struct reply *reply = reply_finish(notes, reply_has_date(notes) ? clock_wall_ns() : 0);
    struct result result = classify_reply(exchange->attempt.policy, reply);
    exchange->progress = outcome_is_good(result.outcome) ? SUCCEEDING : SETTLED;
    stream->owner->settle(&exchange->attempt, &result);
}

static int on_head_complete(llhttp_t *parser)
{
    struct stream *stream = parser->data;
    stream->reply.part = MESSAGE_BODY;
    if (is_interim(parser->status_code))
        return NO_BODY;
    if (!stream->count && !request_judge_early(stream))
        return PARSE_STOP;

    settle_oldest(stream);
    return has_body(oldest(stream), parser->status_code) ? PARSE_ON : NO_BODY;
}

static const llhttp_settings_t settings = {
    .on_header_field = message_on_name,
    .on_header_field_complete = message_on_name_complete,
    .on_header_value = message_on_value,
    .on_header_value_complete = on_value_complete,
    .on_headers_complete = on_head_complete,
    .on_message_complete = message_on_complete,
};

static void end_reply(struct stream *stream)
{
    unsigned status = stream->reply.parser.status_code;
    stream->reply.part = MESSAGE_NONE;
    if (is_interim(status))
        return;
    struct exchange *exchange = oldest(stream);
    drop_oldest(stream);
    if (status == STATUS_SWITCHING) {
        stream_end(stream, ENDING_UNSEEN);
    } else if (opens_tunnel(exchange, status)) {
        stream->route += exchange->attempt.destination_key;
        stream->peer = NULL;
    } else if (exchange->ends_at == NEVER) {
        /* Answered before it was complete. If the rest of its body follows, that will not parse. */
        stream->request.part = MESSAGE_NONE;
        stream->parsed = stream->written;
    }
}

void stream_received(struct stream *stream, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length && is_parsed(stream);) {
        if (stream->reply.part == MESSAGE_NONE) {
            if (!stream->count && stream->request.part != MESSAGE_BODY) {
                stream_end(stream, ENDING_UNSEEN); /* the peer speaks unasked */
                return;
            }
            stream->notes = (struct reply_notes){0};
            message_start(&stream->reply, stream, HTTP_RESPONSE, &settings);
        }
        done += message_parse(&stream->reply, bytes + done, length - done);
        if (stream->reply.part == MESSAGE_DONE && !stream->stopped)
            end_reply(stream);
    }
}

static struct result lost(const struct stream *stream, const struct exchange *exchange,
                          enum ending ending)
{
    bool sent = exchange->ends_at <= stream->written;
    if (ending == ENDING_UNSEEN)
        return (struct result){.outcome = OUTCOME_UNKNOWN};
    if (ending == ENDING_ABANDONED)
        return classify_abandonment(excess(clock_now_ns(), exchange->attempt.began_ns), sent);
    return (struct result){.outcome = sent ? OUTCOME_AMBIGUOUS : OUTCOME_TRANSIENT,
                           .error = ending == ENDING_RESET ? ERROR_RESET : ERROR_LOST_REPLY};
}

/* Some programs read no further than the status. */
static void settle_by_status(struct stream *stream)
{
    const struct message *reply = &stream->reply;
    if (!stream->count || reply->part != MESSAGE_HEAD || reply->parser.error ||
        reply->head_bytes >= HEAD_MAX || reply->parser.status_code < FIRST_FINAL_STATUS)
        return;
    settle_oldest(stream);
}

void stream_end(struct stream *stream, enum ending ending)
{
    if (is_parsed(stream))
        request_note_unfinished(stream);
    else if (!stream->stopped)
        stream->owner->relay_ending(stream, ending);
    if (ending < ENDING_CLOSED)
        settle_by_status(stream);
    stream->stopped = true;
    for (; stream->count; drop_oldest(stream)) {
        struct exchange *exchange = oldest(stream);
        struct result result = lost(stream, exchange, ending);
        if (exchange->progress == AWAITS_REPLY)
            stream->owner->settle(&exchange->attempt, &result);
        else if (exchange->progress == SUCCEEDING && ending >= ENDING_CLOSED &&
                 stream_is_mid_reply(stream))
            stream->owner->take_back(&exchange->attempt, &result);
    }
}
