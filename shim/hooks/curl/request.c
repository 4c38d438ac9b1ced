/* Describes the request that a handle will send. */
#include "transfer.h"

#include "hash.h"

#include <string.h>

void request_aim_port(struct transfer *transfer)
{
    const struct shadow *shadow = &transfer->shadow;
    struct place place = transfer->attempt.subject.place;
    if (transfer->url.aimed)
        core_aim(&host.core, &transfer->attempt, KIND_REQUEST, place.host, strlen(place.host),
                 shadow->port ? shadow->port : transfer->url.port);
}

/* Returns the length of what comes before the path. */
APART static size_t aim(struct transfer *transfer, struct span text)
{
    struct shadow *shadow = &transfer->shadow;
    struct url url;
    transfer->url.aimed = url_parse(text, &url);
    transfer->url.origin_length = 0;
    if (!transfer->url.aimed)
        return span_length(text);
    transfer->url.is_http = url.is_http;
    transfer->url.port = url.port;
    core_aim(&host.core, &transfer->attempt, KIND_REQUEST, url.host.start, span_length(url.host),
             shadow->port ? shadow->port : url.port);
    if (url.origin_length < URL_KEPT - 1 && text.start[url.origin_length] == '/')
        transfer->url.origin_length = (uint8_t)(url.origin_length + 1);
    return url.origin_length;
}

COLD static uint64_t hash_without_query(struct span url)
{
    return hash_span((struct span){url.start, span_find(url, "?#")});
}

APART FLAT static void change_url(struct transfer *transfer, const char *url)
{
    struct last_url *last = &transfer->url;
    struct span text = span_of(url);
    transfer->shadow.described = false;
    size_t known = last->origin_length;
    bool same_origin = known && known <= span_length(text) && !memcmp(url, last->text, known);
    size_t path_at = LIKELY(same_origin) ? known - 1 : aim(transfer, text);
    bool by_path = last->aimed && transfer->attempt.policy->match == MATCH_PATH;
    last->identity = UNLIKELY(by_path) ? hash_without_query(text) : hash_span(text);
    last->whole = span_length(text) < URL_KEPT;
    span_copy(last->text, URL_KEPT, text);
    span_copy(transfer->attempt.subject.path, URL_PATH_SIZE,
              span_at(url + path_at, span_length(text) - path_at));
}

void request_set_url(struct transfer *transfer, const char *url)
{
    transfer->shadow.has_url = true;
    if (!url || !transfer->url.whole || strcmp(url, transfer->url.text))
        change_url(transfer, url ? url : "");
}

/* A URL handle beats CURLOPT_URL, and changes without a setopt. */
APART static void read_url_handle(struct transfer *transfer)
{
    char *url = NULL;
    REAL(transfer->curl, curl_url_get)(transfer->shadow.url_handle, CURLUPART_URL, &url, 0);
    request_set_url(transfer, url);
    REAL(transfer->curl, curl_free)(url);
}

void request_set_custom_method(struct transfer *transfer, const char *method)
{
    transfer->shadow.has_custom_method = method;
    if (method)
        transfer->method = method_notes_of(method, 0);
}

static void note_method(struct transfer *transfer)
{
    static const char names[][5] = {"GET", "HEAD", "PUT", "POST", "POST", "POST"};
    const struct shadow *shadow = &transfer->shadow;
    unsigned key = shadow->method + 1;
    if (UNLIKELY(transfer->method.key != key) && !shadow->has_custom_method)
        transfer->method = method_notes_of(names[shadow->method], key);
    request_note_method(&transfer->attempt, &transfer->method);
}

/* The list is the program's, and may change between transfers without a setopt. */
APART FLAT static void note_headers(struct facts *facts, const struct curl_slist *line)
{
    for (; line; line = line->next) {
        struct span text = span_of(line->data ? line->data : "");
        const struct known_header *header = request_header_of(text);
        if (header)
            request_note_header(facts, header, header_value(header, text), 0);
    }
}

struct body fields_body(const char *fields, curl_off_t size)
{
    return (struct body){hash_bytes(fields, size < 0 ? strlen(fields) : (size_t)size), true};
}

static struct body body_of(const struct transfer *transfer)
{
    const struct shadow *shadow = &transfer->shadow;
    if (shadow->uploads || shadow->method == METHOD_PUT || !transfer->url.is_http)
        return (struct body){.known = !shadow->upload_size};
    if (shadow->method == METHOD_FORM)
        return form_body(shadow->form);
    if (shadow->method == METHOD_MIME)
        return shadow->mime ? mime_body(shadow->mime) : shadow->copied_body;
    if (shadow->fields || !shadow->fields_size)
        return fields_body(shadow->fields ? shadow->fields : "", shadow->fields_size);
    return shadow->copied_body;
}

/* Where the content is unknown, only the same handle, untouched, repeats a call. */
APART static uint64_t body_identity(const struct transfer *transfer)
{
    if (transfer->attempt.policy->match == MATCH_PATH)
        return 0;
    struct body body = body_of(transfer);
    if (!body.known)
        return hash_pair(body.hash, transfer->touches + host.core.process);
    return hash_in_role(body.hash, ROLE_BODY);
}

bool request_describe(struct transfer *transfer)
{
    struct shadow *shadow = &transfer->shadow;
    struct facts *facts = &transfer->attempt.facts;
    if (LIKELY(shadow->described))
        return core_mode(&host.core, &transfer->attempt) != MODE_OFF;
    if (UNLIKELY(shadow->url_handle))
        read_url_handle(transfer);
    if (UNLIKELY(!shadow->has_url || !transfer->url.aimed ||
                 core_mode(&host.core, &transfer->attempt) == MODE_OFF))
        return false;

    facts->identity = transfer->url.identity + shadow->options_identity + shadow->connect_only;
    note_method(transfer);
    facts->idempotency_key = 0;
    facts->declared_retries = 0;
    if (shadow->headers && transfer->url.is_http)
        note_headers(facts, shadow->headers);
    if (shadow->method >= METHOD_PUT && !shadow->connect_only)
        facts->identity += body_identity(transfer);
    shadow->described = !shadow->url_handle && !shadow->headers && shadow->method < METHOD_PUT;
    return true;
}
