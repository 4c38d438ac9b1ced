/* The headers that matter, and what a request's say of it. */
#include "http.h"

#include "hash.h"

#include <string.h>

#define KNOWN(name, header) \
    { \
        name, sizeof(name) - 1, header \
    }

/* In the order of the alphabet, which header_of() is quicker for. */
const struct known_header known_headers[KNOWN_HEADERS] = {
    KNOWN("amz-sdk-request", HEADER_AMZ_REQUEST),
    KNOWN("api-key", HEADER_IDENTIFYING),
    KNOWN("apikey", HEADER_IDENTIFYING),
    KNOWN("authorization", HEADER_AUTHORIZATION),
    KNOWN("content-length", HEADER_CONTENT_LENGTH),
    KNOWN("content-range", HEADER_IDENTIFYING),
    KNOWN("cookie", HEADER_IDENTIFYING),
    KNOWN("date", HEADER_DATE),
    KNOWN("host", HEADER_HOST),
    KNOWN("idempotency-key", HEADER_IDEMPOTENCY_KEY),
    KNOWN("private-token", HEADER_IDENTIFYING),
    KNOWN("proxy-authorization", HEADER_AUTHORIZATION),
    KNOWN("range", HEADER_IDENTIFYING),
    KNOWN("retry-after", HEADER_RETRY_AFTER),
    KNOWN("retry-after-ms", HEADER_RETRY_AFTER_MS),
    KNOWN("soapaction", HEADER_IDENTIFYING), /* names the operation, as a path would */
    KNOWN("transfer-encoding", HEADER_TRANSFER_ENCODING),
    KNOWN("x-amz-target", HEADER_IDENTIFYING), /* so does this */
    KNOWN("x-api-key", HEADER_IDENTIFYING),
    KNOWN("x-auth-token", HEADER_IDENTIFYING),
    KNOWN("x-goog-api-key", HEADER_IDENTIFYING),
    KNOWN("x-idempotency-key", HEADER_IDEMPOTENCY_KEY),
    KNOWN("x-should-retry", HEADER_SHOULD_RETRY),
    KNOWN("x-stainless-retry-count", HEADER_STAINLESS_COUNT),
    KNOWN("x-vault-token", HEADER_IDENTIFYING),
};

static bool starts_with(struct slice slice, size_t at, const char *lower)
{
    for (; *lower; lower++, at++)
        if (at >= slice.length || lower_case(slice.bytes[at]) != *lower)
            return false;
    return true;
}

bool slice_is(struct slice slice, const char *lower)
{
    size_t same = 0;
    while (same < slice.length && lower[same] && lower_case(slice.bytes[same]) == lower[same])
        same++;
    return same == slice.length && !lower[same];
}

struct slice slice_trimmed(struct slice slice)
{
    while (slice.length && (unsigned char)slice.bytes[0] <= ' ')
        slice = (struct slice){slice.bytes + 1, slice.length - 1};
    while (slice.length && (unsigned char)slice.bytes[slice.length - 1] <= ' ')
        slice.length--;
    return slice;
}

APART void slice_copy(char *to, size_t size, struct slice slice)
{
    size_t kept = min_u64(slice.length, size - 1);
    to[kept] = '\0';
    memcpy(to, slice.bytes, kept);
}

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
APART FLAT const struct known_header *header_of(struct slice line)
{
    int letter = line.length ? line.bytes[0] | 0x20 : 0;
#pragma GCC unroll 32
    for (size_t i = 0; i < KNOWN_HEADERS; i++) {
        const struct known_header *known = &known_headers[i];
        if (known->name[0] == letter && known->length < line.length &&
            line.bytes[known->length] == ':' && same_name(line.bytes, known->name, known->length))
            return known;
    }
    return NULL;
}

/* What follows the first `label`, up to `stop`; empty if there is no such label. */
static struct slice labelled(struct slice text, const char *label, size_t label_length, char stop)
{
    for (size_t at = 0; at + label_length < text.length; at++) {
        if (!starts_with(text, at, label))
            continue;
        struct slice value = {text.bytes + at + label_length, 0};
        while (at + label_length + value.length < text.length && value.bytes[value.length] != stop)
            value.length++;
        return value;
    }
    return (struct slice){text.bytes, 0};
}

/* A scheme that signs each request anew is identified by who signs, not by the signature. */
APART static uint64_t credential_hash(struct slice value, uint64_t whole_hash)
{
    static const struct {
        char scheme[14], label[22];
        uint8_t label_length;
        char stop;
    } signers[] = {
#define SIGNER(scheme, label, stop) {scheme, label, sizeof(label) - 1, stop}
        SIGNER("aws4-", "credential=", '/'),
        SIGNER("goog4-", "credential=", '/'),
        SIGNER("aws ", " ", ':'),
        SIGNER("sharedkey", " ", ':'),
        SIGNER("digest ", "username=", ','),
        SIGNER("hawk ", "id=", ','),
        SIGNER("signature ", "keyid=", ','),
        SIGNER("oauth ", "oauth_token=", ','),
        SIGNER("oauth ", "oauth_consumer_key=", ','),
#undef SIGNER
    };
    for (size_t i = 0; i < COUNT_OF(signers); i++) {
        if (!starts_with(value, 0, signers[i].scheme))
            continue;
        struct slice signer =
            labelled(value, signers[i].label, signers[i].label_length, signers[i].stop);
        if (signer.length)
            return hash_bytes(signer.bytes, signer.length);
    }
    return whole_hash;
}

static uint16_t leading_number(struct slice text)
{
    uint32_t number = 0;
    for (size_t i = 0; i < text.length && is_digit(text.bytes[i]); i++)
        number = (uint32_t)min_u64(number * 10 + (uint32_t)(text.bytes[i] - '0'), UINT16_MAX);
    return (uint16_t)number;
}

void request_note_header(struct facts *facts, const struct known_header *header, struct slice value,
                         uint64_t hash)
{
    unsigned role = ROLE_FIRST_HEADER + (unsigned)(header - known_headers);
    switch (header->header) {
    case HEADER_AUTHORIZATION:
        if (!starts_with(value, 0, "b")) /* Bearer or Basic */
            hash = credential_hash(value, hash);
        facts->identity += hash_in_role(hash, role);
        break;
    case HEADER_HOST:
    case HEADER_IDENTIFYING:
        facts->identity += hash_in_role(hash, role);
        break;
    case HEADER_IDEMPOTENCY_KEY:
        facts->idempotency_key = value.length ? (uint32_t)hash | 1 : 0;
        break;
    case HEADER_STAINLESS_COUNT:
        facts->declared_retries = leading_number(value);
        break;
    case HEADER_AMZ_REQUEST:
        facts->declared_retries =
            (uint16_t)excess(leading_number(labelled(value, "attempt=", 8, ';')), 1);
        break;
    default:
        break;
    }
}

/* A custom request for another protocol can be a whole command, with a password in it. */
APART struct method_notes method_notes_of(const char *method)
{
    struct slice text = {method, strlen(method)};
    struct method_notes notes = {.identity = hash_bytes(method, text.length),
                                 .write = slice_is(text, "post") || slice_is(text, "patch")};
    for (size_t i = 0; i < METHOD_SIZE - 1 && method[i] > ' '; i++)
        notes.name[i] = method[i];
    return notes;
}

void request_note_method(struct attempt *attempt, const struct method_notes *method)
{
    attempt->facts.identity += method->identity;
    attempt->facts.write = method->write;
    memcpy(attempt->subject.method, method->name, METHOD_SIZE);
}
