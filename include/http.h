/* What HTTP headers and URLs mean to retrycap, whichever hook saw them. Values need not end in a
 * NUL. Nothing here allocates or depends on the locale. */
#ifndef RETRYCAP_HTTP_H
#define RETRYCAP_HTTP_H

#include "core.h"

struct slice {
    const char *bytes;
    size_t length;
};

/* Compares with lower-case text, ignoring the slice's case. */
bool slice_is(struct slice slice, const char *lower);
struct slice slice_trimmed(struct slice slice);

enum header {
    HEADER_OTHER,
    /* of requests */
    HEADER_IDENTIFYING, /* its whole value is part of the call's identity */
    HEADER_HOST,
    HEADER_AUTHORIZATION,
    HEADER_IDEMPOTENCY_KEY,
    HEADER_STAINLESS_COUNT,
    HEADER_AMZ_REQUEST,
    /* of replies */
    HEADER_RETRY_AFTER,
    HEADER_RETRY_AFTER_MS,
    HEADER_SHOULD_RETRY,
    HEADER_DATE,
};

struct known_header {
    char name[26];
    uint8_t length;
    uint8_t header;
};

enum { REPLY_HEADERS = 4 };

/* The first REPLY_HEADERS of them are those of replies. */
extern const struct known_header known_headers[];

/* NULL for a header that does not matter. */
const struct known_header *header_named(struct slice name);

/* Adds a request's header to its facts. `value` may be just the start; `hash` is of all of it. The
 * identity is a sum, so the headers' order does not matter. */
void request_note_header(struct facts *facts, const struct known_header *header, struct slice value,
                         uint64_t hash);

/* Sets the method for the log and facts.write, and returns its part of the identity. */
uint64_t request_note_method(struct attempt *attempt, struct slice method);

/* A reply's headers, in any order. Starts as zeros. */
struct reply_notes {
    struct reply reply;
    bool exact; /* retry-after-ms was given, and beats Retry-After */
    int64_t retry_at_s;
    uint8_t date_length; /* Date is on every reply, so it is parsed only if it is needed */
    char date[39];
};

void reply_note_header(struct reply_notes *notes, enum header header, struct slice value);

/* Whether reply_finish() needs the time. */
static inline bool reply_has_date(const struct reply_notes *notes)
{
    return notes->retry_at_s && !notes->exact;
}

const struct reply *reply_finish(struct reply_notes *notes, uint64_t wall_ns);

/* Any of HTTP's three forms, as seconds since 1970; 0 if it is none of them. */
int64_t http_date_seconds(struct slice text);

/* "[user@]host[:port]". False if it is malformed. `port` is left alone if there is none. */
bool authority_parse(struct slice authority, struct slice *host, uint16_t *port);

struct url {
    struct slice host;
    uint16_t port;
    bool is_http;
    size_t origin_length; /* where the path begins */
};

/* False if it names no host. Without a scheme it is http. */
bool url_parse(struct slice text, struct url *url);

#endif
