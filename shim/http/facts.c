/* What a request's method and headers say of it. */
#include "http.h"

#include "hash.h"

static struct span up_to(struct span text, char stop)
{
    const char *end = memchr(text.start, stop, span_length(text));
    return (struct span){text.start, end ? end : text.end};
}

/* What follows the first `label`, up to `stop`; empty if there is no such label. */
static struct span labelled(struct span text, const char *label, char stop)
{
    while (!span_is_empty(text) && !span_skip(&text, label))
        text.start++;
    return up_to(text, stop);
}

static uint64_t whole_hash(struct span value, uint64_t rest)
{
    return UNLIKELY(rest) ? hash_pair(hash_span(value), rest) : hash_span(value);
}

/* A scheme that signs each request anew is identified by who signs, not by the signature. */
APART static uint64_t credential_hash(struct span value, uint64_t rest)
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
        if (rest && signer.end == value.end) /* it may be in the part that was cut off */
            break;
        if (!span_is_empty(signer))
            return hash_span(signer);
    }
    return whole_hash(value, rest);
}

/* Amazon's load balancers set cookies of their own, with a new value in each reply. */
APART static uint64_t cookies_hash(struct span list)
{
    uint64_t hash = 0;
    while (!span_is_empty(list)) {
        struct span item = up_to(list, ';');
        struct span cookie = span_trim(item);
        hash += span_starts_with(cookie, "awsalb") ? 0 : hash_span(cookie);
        list.start = item.end + (item.end < list.end);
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

uint64_t request_note_header(struct facts *facts, const struct known_header *header,
                             struct span value, uint64_t rest)
{
    uint64_t hash = 0;
    switch (header->header) {
    case HEADER_AUTHORIZATION: /* Bearer and Basic are not signed */
        hash =
            span_starts_with(value, "b") ? whole_hash(value, rest) : credential_hash(value, rest);
        break;
    case HEADER_COOKIE:
        hash = rest ? whole_hash(value, rest) : cookies_hash(value);
        break;
    case HEADER_HOST:
    case HEADER_IDENTIFYING:
        hash = whole_hash(value, rest);
        break;
    case HEADER_IDEMPOTENCY_KEY:
        facts->idempotency_key = span_is_empty(value) ? 0 : (uint32_t)whole_hash(value, rest) | 1;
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
    hash = hash_in_role(hash, ROLE_FIRST_HEADER + (unsigned)(header - known_headers));
    facts->identity += hash;
    return hash;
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
