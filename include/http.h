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

/* As much as fits, and a NUL. */
void slice_copy(char *to, size_t size, struct slice slice);

enum header {
    HEADER_CONTENT_LENGTH,
    HEADER_TRANSFER_ENCODING,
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

enum { KNOWN_HEADERS = 25 };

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
const struct known_header *header_of(struct slice line);

static inline struct slice header_value(const struct known_header *header, struct slice line)
{
    size_t skipped = header->length + 1U;
    return slice_trimmed((struct slice){line.bytes + skipped, line.length - skipped});
}

/* A call's identity is a sum of hashes, each in a role of its own. */
enum role { ROLE_QUERY = 1, ROLE_BODY, ROLE_FIRST_HEADER };

/* Adds a request's header to its facts. `value` may be just the start; `hash` is of all of it. The
 * headers' order does not matter. */
void request_note_header(struct facts *facts, const struct known_header *header, struct slice value,
                         uint64_t hash);

/* Worked out once, for any number of requests. */
struct method_notes {
    uint64_t identity; /* its part of the call's */
    bool write;
    char name[METHOD_SIZE]; /* for the log */
};

struct method_notes method_notes_of(const char *method);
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
