/* Follows the HTTP/1.x requests and replies on one connection, in fixed memory. It only reads the
 * bytes, and how they are split makes no difference. Whatever it cannot follow stops it for good.
 *
 * Outgoing bytes are parsed before they are written, so a request is judged before its last byte
 * leaves. Positions count the bytes that the program has written on the connection. */
#ifndef RETRYCAP_STREAM_H
#define RETRYCAP_STREAM_H

#include "hash.h"
#include "http.h"

#include <llhttp.h>

enum { HEAD_MAX = 64 * 1024, PIPELINE_MAX = 16, LINE_KEPT = 1024, UNFINISHED_MAX = 128 };

struct stream;

enum admission {
    ADMIT_GOES,
    ADMIT_REFUSED,
    ADMIT_UNWATCHED,
    ADMIT_GONE, /* the connection was closed meanwhile, and the stream is no longer the caller's */
};

enum ending {
    ENDING_UNSEEN,    /* nothing can be said of what is under way */
    ENDING_ABANDONED, /* by the program */
    ENDING_CLOSED,    /* by the peer */
    ENDING_RESET,
};

static inline bool is_by_peer(enum ending ending)
{
    return ending == ENDING_CLOSED || ending == ENDING_RESET;
}

typedef void ending_relay(struct stream *stream, enum ending ending);

/* Whoever holds the connection. */
struct stream_owner {
    /* Unless the attempt is `observe_only`, this may wait while others use the stream. */
    enum admission (*admit)(struct stream *stream, struct attempt *attempt);
    void (*settle)(struct attempt *attempt, const struct result *result);
    void (*take_back)(struct attempt *attempt, const struct result *result);

    /* UNFINISHED_MAX words, shared by its streams: heads whose last request was cut short. */
    _Atomic uint64_t *unfinished;
};

/* One direction's message in progress. */
struct message {
    llhttp_t parser;
    enum { MESSAGE_NONE, MESSAGE_HEAD, MESSAGE_BAD_HEAD, MESSAGE_BODY, MESSAGE_DONE } part;
    bool in_headers; /* its start line is over */
    uint32_t head_bytes;
    uint32_t line_length; /* of what has been gathered in its stream's `lines` */
};

/* A request that awaits its reply. */
struct exchange {
    uint64_t ends_at; /* NEVER while it is incomplete */
    enum { ASKS_BODY, ASKS_HEAD, ASKS_TUNNEL } asks;
    enum { AWAITS_REPLY, SUCCEEDING, SETTLED } progress;
    struct attempt attempt;
};

/* Its owner changes it only through the functions below. */
struct stream {
    struct hasher hasher; /* of the request's current path, query, long header or body */
    const struct stream_owner *owner;
    struct core *core;
    enum {
        FOLLOWING_NOTHING,
        FOLLOWING_HTTP,
        FOLLOWING_TLS, /* only to learn how it ends */
    } following;
    ending_relay *relay; /* if it is following TLS */
    bool tls;
    bool has_carried; /* a whole request */
    uint64_t route;
    const struct place *peer; /* the destination of a request with no Host; may be NULL */

    uint64_t written;
    uint64_t parsed;
    uint64_t cut; /* where a refused request begins; NEVER if there is none */

    struct message request;
    uint64_t request_at;
    uint64_t query_hash;
    uint64_t head_identity;
    size_t path_length;
    struct exchange *sending;
    bool in_query, has_host, judged;

    /* Most requests are like the one before, even on another connection. */
    uint64_t aimed_host; /* a hash of the Host that exchanges[0] is aimed at; 0: none */
    struct method_notes method;

    struct message reply;
    struct reply_notes notes;
    enum { SHAPE_IN_LINE, SHAPE_IN_NAME, SHAPE_BODY_TOO_SOON } shape; /* of an unfinished head */
    llhttp_t after_usual_status;

    unsigned first, count;
    struct exchange exchanges[PIPELINE_MAX];

    /* The start of the reply's and of the request's header, if it is long or comes in pieces. Last,
     * since most streams never touch them. */
    char lines[2][LINE_KEPT];
};

/* Once, before any number of connections. */
void stream_prepare(struct stream *stream, const struct stream_owner *owner, struct core *core,
                    bool tls);

/* `route` tells apart connections that reach different servers for one Host. */
void stream_open(struct stream *stream, uint64_t route, const struct place *peer);

/* Bytes that are about to be written at `position`. Those that were offered before are skipped. The
 * caller writes nothing from stream->cut on, and then calls stream_wrote(). False after
 * ADMIT_GONE. */
bool stream_offer(struct stream *stream, uint64_t position, const char *bytes, size_t length);

static inline void stream_wrote(struct stream *stream, size_t length)
{
    stream->written += length;
}

void stream_received(struct stream *stream, const char *bytes, size_t length);

/* Settles what is under way, and stops. */
void stream_end(struct stream *stream, enum ending ending);

static inline void stream_stop(struct stream *stream)
{
    stream_end(stream, ENDING_UNSEEN);
}

/* For a stream that has stopped at a TLS handshake: `relay` is to be told how it ends. */
void stream_carry_tls(struct stream *stream, ending_relay *relay);

/* The TLS stream inside this one has refused a request, so nothing more may be written. */
void stream_cut_with(struct stream *stream, const struct stream *inside);

static inline bool stream_is_stopped(const struct stream *stream)
{
    return stream->following == FOLLOWING_NOTHING;
}

/* A request was refused. */
static inline bool stream_is_cut(const struct stream *stream)
{
    return stream->cut != NEVER;
}

/* The peer has a part of that request. */
static inline bool stream_is_cut_short(const struct stream *stream)
{
    return stream->written > stream->cut;
}

/* A request was refused, and the replies to those before it are in. */
static inline bool stream_is_broken(const struct stream *stream)
{
    return stream_is_cut(stream) && !stream->count;
}

/* A request has been sent and its reply has not begun. */
static inline bool stream_awaits_reply(const struct stream *stream)
{
    return stream->count &&
           (stream->count > 1 || stream->exchanges[stream->first].progress == AWAITS_REPLY);
}

/* A reply has begun, and would be incomplete if the connection ended now. */
static inline bool stream_is_mid_reply(const struct stream *stream)
{
    return stream->reply.part != MESSAGE_NONE && stream->reply.parser.finish == HTTP_FINISH_UNSAFE;
}

/* Every method is in capitals. This turns most other protocols away without any parsing. */
static inline bool may_begin_request(char first_byte)
{
    return first_byte >= 'A' && first_byte <= 'Z';
}

#endif
