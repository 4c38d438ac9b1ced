/* The outgoing half of a stream: from bytes to attempts. */
#include "message.h"

#include <string.h>

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

FLAT static int on_url(llhttp_t *parser, const char *bytes, size_t length)
{
    struct stream *stream = parser->data;
    struct attempt *attempt = &stream->sending->attempt;
    size_t kept = min_u64(length, URL_PATH_SIZE - 1 - stream->path_length);
    memcpy(attempt->subject.path + stream->path_length, bytes, kept);
    stream->path_length += kept;

    const char *query = stream->in_query ? NULL : memchr(bytes, '?', length);
    size_t before_query = query ? (size_t)(query - bytes) : 0;
    if (query) {
        hasher_add(&stream->hasher, bytes, before_query);
        attempt->facts.identity += hasher_take(&stream->hasher);
        stream->in_query = true;
    }
    hasher_add(&stream->hasher, bytes + before_query, length - before_query);
    return PARSE_ON;
}

APART static bool aim(struct stream *stream, enum kind kind, struct span authority)
{
    struct span host;
    uint16_t port = stream->tls ? HTTPS_PORT : HTTP_PORT;
    stream->has_host = authority_parse(authority, &host, &port);
    if (stream->has_host)
        core_aim(stream->core, &stream->sending->attempt, kind, host.start, span_length(host),
                 port);
    return stream->has_host;
}

/* A request to a proxy has a whole URL, perhaps with a password in it. */
APART static void keep_only_path(char *target, size_t length)
{
    struct url url;
    bool whole = length < URL_PATH_SIZE - 1 && url_parse(span_at(target, length), &url);
    size_t from = whole ? url.origin_length : length;
    for (size_t i = from; i <= length; i++)
        target[i - from] = target[i];
}

FLAT static int on_url_complete(llhttp_t *parser)
{
    struct stream *stream = parser->data;
    struct attempt *attempt = &stream->sending->attempt;
    char *target = attempt->subject.path;
    if (stream->in_query)
        stream->query_hash = hasher_take(&stream->hasher);
    else
        attempt->facts.identity += hasher_take(&stream->hasher);
    target[stream->path_length] = '\0';
    /* A tunnel is a connection: its successes must not pay for retries of the requests inside. */
    if (parser->method == HTTP_CONNECT) {
        stream->aimed_host = 0;
        return aim(stream, KIND_CONNECT, span_at(target, stream->path_length)) ? PARSE_ON
                                                                               : PARSE_STOP;
    }
    if (target[0] != '/')
        keep_only_path(target, stream->path_length);
    return PARSE_ON;
}

static void note_host(struct stream *stream, struct span value, uint64_t hash)
{
    bool first_slot = stream->sending == stream->exchanges;
    if (first_slot && hash == stream->aimed_host)
        stream->has_host = true;
    else if (aim(stream, KIND_REQUEST, value) && first_slot)
        stream->aimed_host = hash;
}

FLAT static void on_header(struct stream *stream, const struct known_header *header,
                           struct span line)
{
    struct span value = header_value(header, line);
    uint64_t rest = UNLIKELY(is_long(line)) ? hasher_take(&stream->hasher) : 0;
    uint64_t hash = request_note_header(&stream->sending->attempt.facts, header, value, rest);
    if (header->header == HEADER_HOST && !stream->has_host)
        note_host(stream, value, hash);
}

static enum admission judge(struct stream *stream)
{
    stream->judged = true;
    enum admission admission = stream->owner->admit(stream, &stream->sending->attempt);
    if (admission == ADMIT_GOES)
        stream->count++;
    else if (admission == ADMIT_REFUSED)
        stream->cut = stream->request_at;
    else if (admission == ADMIT_UNWATCHED)
        stream_stop(stream);
    return admission;
}

static _Atomic uint64_t *unfinished_slot(const struct stream *stream)
{
    return &stream->owner->unfinished[stream->head_identity % UNFINISHED_MAX];
}

void request_note_unfinished(const struct stream *stream)
{
    if (stream->request.part == MESSAGE_BODY && !stream->judged)
        STORE(*unfinished_slot(stream), stream->head_identity);
}

/* A server that turns a request down at its head never gets the body, so its retries would never be
 * complete either. Those that declare themselves are judged without their bodies. */
static bool is_judged_by_head(const struct stream *stream)
{
    return stream->sending->attempt.facts.declared_retries &&
           LOAD(*unfinished_slot(stream)) == stream->head_identity;
}

static void note_method(struct stream *stream, uint8_t method)
{
    if (UNLIKELY(stream->method.key != method + 1U))
        stream->method = method_notes_of(llhttp_method_name(method), method + 1U);
    request_note_method(&stream->sending->attempt, &stream->method);
}

FLAT static int on_head_complete(llhttp_t *parser)
{
    struct stream *stream = parser->data;
    struct exchange *exchange = stream->sending;
    struct attempt *attempt = &exchange->attempt;
    if (parser->http_major != 1 || (!stream->has_host && !stream->peer))
        return PARSE_STOP;
    if (!stream->has_host) {
        stream->aimed_host = 0;
        core_aim(stream->core, attempt, KIND_REQUEST, stream->peer->host,
                 strlen(stream->peer->host), stream->peer->port);
    }
    if (attempt->policy->sockets == SOCKETS_OFF || core_mode(stream->core, attempt) == MODE_OFF)
        return PARSE_STOP;

    note_method(stream, parser->method);
    if (attempt->policy->match == MATCH_EXACT)
        attempt->facts.identity += hash_in_role(stream->query_hash, ROLE_QUERY);
    exchange->asks = parser->method == HTTP_HEAD      ? ASKS_HEAD
                     : parser->method == HTTP_CONNECT ? ASKS_TUNNEL
                                                      : ASKS_BODY;
    stream->request.part = MESSAGE_BODY;
    hasher_start(&stream->hasher);
    stream->head_identity = attempt->facts.identity;
    return PARSE_ON;
}

static bool hashes_body(const struct stream *stream)
{
    return !stream->judged && stream->sending->attempt.policy->match == MATCH_EXACT;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t length)
{
    struct stream *stream = parser->data;
    if (hashes_body(stream))
        hasher_add(&stream->hasher, bytes, length);
    return PARSE_ON;
}

static const struct dialect requests = {
    HTTP_REQUEST,
    {.on_url = on_url,
     .on_url_complete = on_url_complete,
     .on_headers_complete = on_head_complete,
     .on_body = on_body,
     .on_message_complete = message_on_complete},
    on_header,
};

static void begin_request(struct stream *stream, char first_byte)
{
    /* A program that asks again in such a reply has found an end to it that was missed here. */
    if (!may_begin_request(first_byte) || stream->count == PIPELINE_MAX ||
        reply_runs_to_close(stream)) {
        stream_stop(stream);
        return;
    }
    if (!stream->count)
        stream->first = 0;
    stream->sending = &stream->exchanges[(stream->first + stream->count) % PIPELINE_MAX];
    stream->sending->ends_at = NEVER;
    stream->sending->progress = AWAITS_REPLY;
    stream->sending->attempt.facts = (struct facts){.identity = stream->route + stream->tls};
    stream->request_at = stream->parsed;
    stream->query_hash = 0;
    stream->path_length = 0;
    stream->in_query = stream->has_host = stream->judged = false;
    hasher_start(&stream->hasher);
    message_start(&stream->request, stream, &requests);
}

static void end_request(struct stream *stream)
{
    if (hashes_body(stream))
        stream->sending->attempt.facts.identity +=
            hash_in_role(hasher_take(&stream->hasher), ROLE_BODY);
    stream->sending->ends_at = stream->parsed;
    stream->request.part = MESSAGE_NONE;
    stream->has_carried = true;
    if (UNLIKELY(LOAD(*unfinished_slot(stream)) == stream->head_identity) && !stream->judged)
        STORE(*unfinished_slot(stream), 0);
}

static bool is_between_requests(const struct stream *stream, char byte)
{
    return stream->has_carried && stream->request.part == MESSAGE_NONE &&
           (byte == '\r' || byte == '\n');
}

/* Up to the end of its head or its body, where it may be judged. False after ADMIT_GONE. */
static bool parse_request(struct stream *stream, struct span bytes)
{
    struct message *request = &stream->request;
    bool in_head = request->part == MESSAGE_HEAD;
    stream->parsed += message_parse(request, &requests, bytes);
    if (stream_is_stopped(stream))
        return true;
    bool by_head = in_head && request->part != MESSAGE_HEAD && is_judged_by_head(stream);
    if (UNLIKELY(by_head) && judge(stream) == ADMIT_GONE)
        return false;
    if (request->part != MESSAGE_DONE) {
        hasher_absorb(&stream->hasher);
        return true;
    }
    end_request(stream);
    return stream->judged || judge(stream) != ADMIT_GONE;
}

static bool reads_requests(const struct stream *stream)
{
    return stream->following == FOLLOWING_HTTP && !stream_is_cut(stream);
}

APART FLAT bool stream_offer(struct stream *stream, uint64_t position, const char *bytes,
                             size_t length)
{
    /* Bytes have been written that were not parsed, as when a reply cuts an upload short. */
    if (UNLIKELY(stream->parsed < position) && reads_requests(stream))
        stream_stop(stream);
    while (stream->parsed < position + length && reads_requests(stream)) {
        size_t done = stream->parsed - position;
        if (is_between_requests(stream, bytes[done])) {
            stream->parsed++;
            continue;
        }
        if (stream->request.part == MESSAGE_NONE)
            begin_request(stream, bytes[done]);
        if (!stream_is_stopped(stream) &&
            !parse_request(stream, span_at(bytes + done, length - done)))
            return false;
    }
    return true;
}

/* Its body is unknown, so it is nobody's repeat, and it is too late to refuse it. */
bool request_judge_early(struct stream *stream)
{
    if (stream->request.part != MESSAGE_BODY || stream->judged || stream_is_cut(stream))
        return false;
    request_note_unfinished(stream);
    struct facts *facts = &stream->sending->attempt.facts;
    if (hashes_body(stream))
        facts->identity = hash_pair(stream->core->process, ADD(stream->core->budget->serial, 1));
    facts->observe_only = true;
    return judge(stream) == ADMIT_GOES;
}
