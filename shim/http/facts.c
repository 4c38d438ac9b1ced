/* What a request's method and headers say of it. */
#include "http.h"

#include "hash.h"

/* What follows the first `label`, up to `stop`; empty if there is no such label. */
static struct span labelled(struct span text, const char *label, char stop)
{
    while (!span_is_empty(text) && !span_skip(&text, label))
        text.start++;
    const char *end = memchr(text.start, stop, span_length(text));
    return (struct span){text.start, end ? end : text.end};
}

/* A scheme that signs each request anew is identified by who signs, not by the signature. */
APART static uint64_t credential_hash(struct span value, bool is_long, uint64_t whole_hash)
{
    static const struct {
        char scheme[14], label[22];
        char stop;
    } signers[] = {
        {"aws4-", "credential=", '/'},
        {"goog4-", "credential=", '/'},
        {"aws ", " ", ':'},
        {"sharedkey", " ", ':'},
        {"digest ", "username=", ','},
        {"hawk ", "id=", ','},
        {"signature ", "keyid=", ','},
        {"oauth ", "oauth_token=", ','},
        {"oauth ", "oauth_consumer_key=", ','},
    };
    for (size_t i = 0; i < COUNT_OF(signers); i++) {
        if (!span_starts_with(value, signers[i].scheme))
            continue;
        struct span signer = labelled(value, signers[i].label, signers[i].stop);
        if (is_long && signer.end == value.end) /* it may be in the part that was cut off */
            break;
        if (!span_is_empty(signer))
            return hash_span(signer);
    }
    return whole_hash;
}

/* Amazon's load balancers set cookies of their own, with a new value in each reply. */
APART static uint64_t cookies_hash(struct span rest)
{
    uint64_t hash = 0;
    while (!span_is_empty(rest)) {
        const char *end = memchr(rest.start, ';', span_length(rest));
        struct span cookie = span_trim((struct span){rest.start, end ? end : rest.end});
        hash += span_starts_with(cookie, "awsalb") ? 0 : hash_span(cookie);
        rest.start = end ? end + 1 : rest.end;
    }
    return hash;
}

static uint16_t leading_number(struct span text)
{
    uint64_t number;
    span_take_number(&text, &number);
    return (uint16_t)min_u64(number, UINT16_MAX);
}

APART static uint16_t amz_retries(struct span value)
{
    return (uint16_t)excess(leading_number(labelled(value, "attempt=", ';')), 1);
}

void request_note_header(struct facts *facts, const struct known_header *header, struct span value,
                         bool is_long, uint64_t hash)
{
    unsigned role = ROLE_FIRST_HEADER + (unsigned)(header - known_headers);
    switch (header->header) {
    case HEADER_AUTHORIZATION:
        if (!span_starts_with(value, "b")) /* Bearer or Basic */
            hash = credential_hash(value, is_long, hash);
        facts->identity += hash_in_role(hash, role);
        break;
    case HEADER_COOKIE:
        facts->identity += hash_in_role(is_long ? hash : cookies_hash(value), role);
        break;
    case HEADER_HOST:
    case HEADER_IDENTIFYING:
        facts->identity += hash_in_role(hash, role);
        break;
    case HEADER_IDEMPOTENCY_KEY:
        facts->idempotency_key = span_is_empty(value) ? 0 : (uint32_t)hash | 1;
        break;
    case HEADER_STAINLESS_COUNT:
        facts->declared_retries = leading_number(value);
        break;
    case HEADER_AMZ_REQUEST:
        facts->declared_retries = amz_retries(value);
        break;
    default:
        break;
    }
}

/* A custom request for another protocol can be a whole command, with a password in it. */
APART struct method_notes method_notes_of(const char *method, unsigned key)
{
    struct span text = span_of(method);
    struct method_notes notes = {.identity = hash_span(text),
                                 .key = key,
                                 .write = span_is(text, "post") || span_is(text, "patch")};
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
