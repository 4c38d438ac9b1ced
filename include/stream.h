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

enum { HEAD_MAX = 64 * 1024, PIPELINE_MAX = 16, VALUE_KEPT = 272, UNFINISHED_MAX = 128 };

struct stream;

enum admission { ADMIT_GOES, ADMIT_REFUSED, ADMIT_UNWATCHED };

enum ending {
    ENDING_UNSEEN,    /* nothing can be said of what is under way */
    ENDING_ABANDONED, /* by the program */
    ENDING_CLOSED,    /* by the peer */
    ENDING_RESET,
};

/* Whoever holds the connection. */
struct stream_owner {
    enum admission (*admit)(struct stream *stream, struct attempt *attempt);
    void (*settle)(struct attempt *attempt, const struct result *result);
    void (*take_back)(struct attempt *attempt, const struct result *result);
    void (*relay_ending)(struct stream *stream, enum ending ending); /* of an opaque stream */

    /* UNFINISHED_MAX words, shared by its streams: heads whose last request was cut short. */
    _Atomic uint64_t *unfinished;
};

/* One direction's message in progress. */
struct message {
    llhttp_t parser;
    enum { MESSAGE_NONE, MESSAGE_HEAD, MESSAGE_BODY, MESSAGE_DONE } part;
    uint32_t head_bytes;
    uint32_t name_length;
    uint32_t value_length;
    const struct known_header *header; /* the one being read, if it matters */
    char name[sizeof known_headers->name];
    char value[VALUE_KEPT];
};

/* A request that awaits its reply. */
struct exchange {
    uint64_t ends_at; /* NEVER while it is incomplete */
    enum { ASKS_BODY, ASKS_HEAD, ASKS_TUNNEL } asks;
    enum { AWAITS_REPLY, SUCCEEDING, SETTLED } progress;
    struct attempt attempt;
};

struct stream {
    XXH3_state_t hasher; /* of the request's current path, query, header value or body */
    const struct stream_owner *owner;
    struct core *core;
    bool stopped;
    bool opaque; /* it carries TLS, and is followed only to learn how it ends */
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
    uint64_t aimed_host; /* the Host that exchanges[0] is aimed at */
    size_t path_length;
    struct exchange *sending;
    bool in_query, has_host, judged;

    struct message reply;
    struct reply_notes notes;

    unsigned first, count;
    struct exchange exchanges[PIPELINE_MAX];
};

/* `route` tells apart connections that reach different servers for one Host. */
void stream_open(struct stream *stream, const struct stream_owner *owner, struct core *core,
                 bool tls, uint64_t route, const struct place *peer);

/* Bytes that are about to be written at `position`. Those that were offered before are skipped. The
 * caller adds what it then writes to stream->written, and writes nothing from stream->cut on. */
void stream_offer(struct stream *stream, uint64_t position, const char *bytes, size_t length);

void stream_received(struct stream *stream, const char *bytes, size_t length);

/* Settles what is under way, and stops. */
void stream_end(struct stream *stream, enum ending ending);

/* A request was refused, and the replies to those before it are in. */
static inline bool stream_is_broken(const struct stream *stream)
{
    return stream->cut != NEVER && !stream->count;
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
