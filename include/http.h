/* What HTTP headers and URLs mean to retrycap, whichever hook saw them. Values need not end in a
 * NUL. Nothing here allocates or depends on the locale. */
#ifndef RETRYCAP_HTTP_H
#define RETRYCAP_HTTP_H

#include "core.h"
#include "span.h"

enum header {
    HEADER_CONTENT_LENGTH,
    HEADER_TRANSFER_ENCODING,
    /* of requests */
    HEADER_USUAL,       /* means nothing, and is too common to be looked at any further */
    HEADER_IDENTIFYING, /* its whole value is part of the call's identity */
    HEADER_HOST,
    HEADER_AUTHORIZATION,
    HEADER_COOKIE,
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

enum { KNOWN_HEADERS = 26 };

extern const struct known_header known_headers[KNOWN_HEADERS];

static inline bool is_framing_header(const struct known_header *header)
{
    return header->header <= HEADER_TRANSFER_ENCODING;
}

static inline bool is_reply_header(const struct known_header *header)
{
    return header->header >= HEADER_RETRY_AFTER;
}

/* The header of a "Name: value" line; NULL if it does not matter. */
const struct known_header *request_header_of(struct span line);
const struct known_header *reply_header_of(struct span line);

/* For the header with no name, which stands for many, this is the whole line. */
static inline struct span header_value(const struct known_header *header, struct span line)
{
    line.start += header->length ? header->length + 1 : 0;
    return span_trim(line);
}

/* A call's identity is a sum of hashes, each in a role of its own. */
enum role { ROLE_QUERY = 1, ROLE_BODY, ROLE_FIRST_HEADER };

/* Adds a request's header to its facts; their order does not matter. `rest` is 0, unless `value` is
 * just the start: then it is a hash of the rest. Returns what the header adds to the identity. */
uint64_t request_note_header(struct facts *facts, const struct known_header *header,
                             struct span value, uint64_t rest);

/* Worked out once, for any number of requests. */
struct method_notes {
    uint64_t identity; /* its part of the call's */
    unsigned key;      /* the caller's own number for the method, to know it again by; 0: none */
    bool write;
    char name[METHOD_SIZE]; /* for the log */
};

struct method_notes method_notes_of(const char *method, unsigned key);
void request_note_method(struct attempt *attempt, const struct method_notes *method);

/* A reply's headers, in any order. Starts as zeros. */
struct reply_notes {
    struct reply reply;
    bool exact; /* retry-after-ms was given, and beats Retry-After */
    int64_t retry_at_s;
    uint8_t date_length; /* Date is on every reply, so it is parsed only if it is needed */
    char date[39];
};

/* `value` has no space around it. */
void reply_note_header(struct reply_notes *notes, enum header header, struct span value);

/* Whether reply_finish() needs the time. */
static inline bool reply_has_date(const struct reply_notes *notes)
{
    return notes->retry_at_s && !notes->exact;
}

const struct reply *reply_finish(struct reply_notes *notes, uint64_t wall_ns);

/* Any of HTTP's three forms, as seconds since 1970; 0 if it is none of them. */
int64_t http_date_seconds(struct span text);

/* "[user@]host[:port]". False if it is malformed. `port` is left alone if there is none. */
bool authority_parse(struct span authority, struct span *host, uint16_t *port);

struct url {
    struct span host;
    uint16_t port;
    bool is_http;
    size_t origin_length; /* where the path begins */
};

/* False if it names no host. Without a scheme it is http. */
bool url_parse(struct span text, struct url *url);

#endif
