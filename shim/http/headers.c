/* Which headers matter. */
#include "http.h"

#define KNOWN(name, header) \
    { \
        name, sizeof(name) - 1, header \
    }

/* In the order of the alphabet, which find() is quicker for. */
const struct known_header known_headers[KNOWN_HEADERS] = {
    KNOWN("", HEADER_IDENTIFYING), /* any that sounds_identifying() */
    KNOWN("accept", HEADER_USUAL),
    KNOWN("accept-encoding", HEADER_USUAL),
    KNOWN("amz-sdk-request", HEADER_AMZ_REQUEST),
    KNOWN("authorization", HEADER_AUTHORIZATION),
    KNOWN("connection", HEADER_USUAL),
    KNOWN("content-length", HEADER_CONTENT_LENGTH),
    KNOWN("content-type", HEADER_USUAL),
    KNOWN("cookie", HEADER_COOKIE),
    KNOWN("date", HEADER_DATE),
    KNOWN("host", HEADER_HOST),
    KNOWN("idempotency-key", HEADER_IDEMPOTENCY_KEY),
    KNOWN("proxy-authorization", HEADER_AUTHORIZATION),
    KNOWN("range", HEADER_IDENTIFYING),
    KNOWN("retry-after", HEADER_RETRY_AFTER),
    KNOWN("retry-after-ms", HEADER_RETRY_AFTER_MS),
    KNOWN("soapaction", HEADER_IDENTIFYING),
    KNOWN("traceparent", HEADER_USUAL),
    KNOWN("transfer-encoding", HEADER_TRANSFER_ENCODING),
    KNOWN("user-agent", HEADER_USUAL),
    KNOWN("x-amz-target", HEADER_IDENTIFYING),
    KNOWN("x-amzn-client-token", HEADER_IDEMPOTENCY_KEY),
    KNOWN("x-http-method-override", HEADER_IDENTIFYING),
    KNOWN("x-idempotency-key", HEADER_IDEMPOTENCY_KEY),
    KNOWN("x-should-retry", HEADER_SHOULD_RETRY),
    KNOWN("x-stainless-retry-count", HEADER_STAINLESS_COUNT),
};

/* Ignores the bit that tells a capital from a small letter. */
static bool same_word(const char *given, const char *known, size_t size)
{
    uint64_t words[2] = {0};
    memcpy(&words[0], given, size);
    memcpy(&words[1], known, size);
    return !((words[0] ^ words[1]) & ~UINT64_C(0x2020202020202020));
}

static bool same_name(const char *given, const char *known, size_t length)
{
    if (length < 8)
        return same_word(given, known, 4) && same_word(given + length - 4, known + length - 4, 4);
    for (size_t at = 0; at < length - 8; at += 8)
        if (!same_word(given + at, known + at, 8))
            return false;
    return same_word(given + length - 8, known + length - 8, 8);
}

/* Unrolled over a constant table, this compiles to a switch on the first letter. */
static FOLDED const struct known_header *find(struct span line, bool of_reply)
{
    int letter = span_is_empty(line) ? 0 : *line.start | 0x20;
#pragma GCC unroll 32
    for (size_t i = 1; i < KNOWN_HEADERS; i++) {
        const struct known_header *known = &known_headers[i];
        if ((is_framing_header(known) || is_reply_header(known) == of_reply) &&
            known->name[0] == letter && known->length < span_length(line) &&
            line.start[known->length] == ':' && same_name(line.start, known->name, known->length))
            return known;
    }
    return NULL;
}

typedef char word_list[][14];

static FOLDED bool is_among(struct span word, const word_list words, size_t count)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < count; i++)
        if (span_is(word, words[i]))
            return true;
    return false;
}

/* Every service has headers of its own for who is calling and for which part of a thing is meant,
 * and one such call's failure must not make retries of the others. A value that is new for each
 * attempt would hide every retry. */
APART FLAT static bool sounds_identifying(struct span line)
{
    static const word_list of_calls = {
        "account",      "apikey",  "auth",         "authorization", "continuation", "credential",
        "customer",     "jwt",     "key",          "merchant",      "offset",       "org",
        "organization", "orgid",   "partitionkey", "password",      "project",      "range",
        "secret",       "session", "source",       "subscription",  "tenant",       "tenantid",
        "token",        "user",    "userid",       "username",      "workspace"};
    static const word_list of_attempts = {
        "agent",      "correlation", "csrf",    "date",      "idempotence", "idempotency",
        "idempotent", "nonce",       "request", "retry",     "sign",        "signature",
        "time",       "timestamp",   "trace",   "websocket", "xsrf"};
    bool identifies = false;
    for (struct span word = line; word.start < line.end; word.start = word.end + 1) {
        word.end = span_find((struct span){word.start, line.end}, "-_:");
        if (word.end == line.end || is_among(word, of_attempts, COUNT_OF(of_attempts)))
            break;
        identifies |= is_among(word, of_calls, COUNT_OF(of_calls));
        if (*word.end == ':')
            return identifies;
    }
    return false;
}

APART FLAT const struct known_header *request_header_of(struct span line)
{
    const struct known_header *header = find(line, false);
    if (header)
        return header->header == HEADER_USUAL ? NULL : header;
    return sounds_identifying(line) ? known_headers : NULL;
}

APART FLAT const struct known_header *reply_header_of(struct span line)
{
    return find(line, true);
}
