/* A stream's beginning and end. */
#include "message.h"

#include "clock.h"

void stream_prepare(struct stream *stream, const struct stream_owner *owner, struct core *core,
                    bool tls)
{
    stream->owner = owner;
    stream->core = core;
    stream->tls = tls;
    stream->aimed_host = 0;
    stream->method.key = 0;
    reply_prepare(stream);
}

void stream_open(struct stream *stream, uint64_t route, const struct place *peer)
{
    stream->following = FOLLOWING_HTTP;
    stream->has_carried = false;
    stream->route = route;
    stream->peer = peer;
    stream->written = stream->parsed = 0;
    stream->cut = NEVER;
    stream->request.part = stream->reply.part = MESSAGE_NONE;
    stream->first = stream->count = 0;
}

void stream_carry_tls(struct stream *stream, ending_relay *relay)
{
    stream->following = FOLLOWING_TLS;
    stream->relay = relay;
    stream->has_carried = false;
}

void stream_cut_with(struct stream *stream, const struct stream *inside)
{
    stream_stop(stream);
    stream->cut = stream_is_cut_short(inside) ? 0 : stream->written;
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

APART void stream_end(struct stream *stream, enum ending ending)
{
    if (stream->following == FOLLOWING_HTTP)
        request_note_unfinished(stream);
    else if (stream->following == FOLLOWING_TLS)
        stream->relay(stream, ending);
    ending = reply_break_off(stream, ending);
    stream->following = FOLLOWING_NOTHING;
    for (; stream->count; drop_oldest_exchange(stream)) {
        struct exchange *exchange = oldest_exchange(stream);
        struct result result = lost(stream, exchange, ending);
        if (exchange->progress == AWAITS_REPLY)
            stream->owner->settle(&exchange->attempt, &result);
        else if (exchange->progress == SUCCEEDING && is_by_peer(ending) &&
                 stream_is_mid_reply(stream))
            stream->owner->take_back(&exchange->attempt, &result);
    }
}
