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
APART static size_t aim(struct transfer *transfer, struct slice text)
{
    struct shadow *shadow = &transfer->shadow;
    struct url url;
    transfer->url.aimed = url_parse(text, &url);
    transfer->url.origin_length = 0;
    if (!transfer->url.aimed)
        return text.length;
    transfer->url.is_http = url.is_http;
    transfer->url.port = url.port;
    core_aim(&host.core, &transfer->attempt, KIND_REQUEST, url.host.bytes, url.host.length,
             shadow->port ? shadow->port : url.port);
    if (url.origin_length < URL_KEPT - 1 && text.bytes[url.origin_length] == '/')
        transfer->url.origin_length = (uint8_t)(url.origin_length + 1);
    return url.origin_length;
}

COLD static uint64_t hash_without_query(struct slice url)
{
    size_t length = 0;
    while (length < url.length && url.bytes[length] != '?' && url.bytes[length] != '#')
        length++;
    return hash_bytes(url.bytes, length);
}

APART FLAT static void change_url(struct transfer *transfer, const char *url)
{
    struct shadow *shadow = &transfer->shadow;
    struct slice text = {url, strlen(url)};
    shadow->described = false;
    size_t known = transfer->url.origin_length;
    bool same_origin = known && known <= text.length && !memcmp(url, transfer->url.text, known);
    size_t path_at = LIKELY(same_origin) ? known - 1 : aim(transfer, text);
    size_t kept = min_u64(text.length - path_at, URL_PATH_SIZE - 1);
    memcpy(transfer->attempt.subject.path, url + path_at, kept);
    transfer->attempt.subject.path[kept] = '\0';
    transfer->url.whole = text.length < URL_KEPT;
    memcpy(transfer->url.text, url, min_u64(text.length + 1, URL_KEPT));
    bool by_path = transfer->url.aimed && transfer->attempt.policy->match == MATCH_PATH;
    transfer->url.identity =
        UNLIKELY(by_path) ? hash_without_query(text) : hash_bytes(url, text.length);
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

static void note_method(struct transfer *transfer, const char *method)
{
    transfer->shadow.method_identity =
        request_note_method(&transfer->attempt, (struct slice){method, strlen(method)});
}

void request_set_custom_method(struct transfer *transfer, const char *method)
{
    transfer->shadow.has_custom_method = method;
    transfer->shadow.method_noted = false;
    if (method)
        note_method(transfer, method);
}

APART static void note_usual_method(struct transfer *transfer)
{
    static const char names[][5] = {"GET", "HEAD", "PUT", "POST", "POST", "POST"};
    if (!transfer->shadow.has_custom_method)
        note_method(transfer, names[transfer->shadow.method]);
    transfer->shadow.method_noted = true;
}

/* The list is the program's, and may change between transfers without a setopt. */
APART static void note_headers(struct facts *facts, const struct curl_slist *line)
{
    for (; line; line = line->next) {
        const char *colon = line->data ? strchr(line->data, ':') : NULL;
        const struct known_header *header =
            colon ? header_named((struct slice){line->data, (size_t)(colon - line->data)}) : NULL;
        if (!header)
            continue;
        struct slice value = slice_trimmed((struct slice){colon + 1, strlen(colon + 1)});
        request_note_header(facts, header, value, hash_bytes(value.bytes, value.length));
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
    return hash_pair(body.hash, body.known ? 0 : transfer->touches + host.core.process);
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
    if (UNLIKELY(!shadow->method_noted))
        note_usual_method(transfer);

    facts->identity = transfer->url.identity + shadow->method_identity + shadow->options_identity +
                      shadow->connect_only;
    facts->idempotency_key = 0;
    facts->declared_retries = 0;
    if (shadow->headers && transfer->url.is_http)
        note_headers(facts, shadow->headers);
    if (shadow->method >= METHOD_PUT && !shadow->connect_only)
        facts->identity += body_identity(transfer);
    shadow->described = !shadow->url_handle && !shadow->headers && shadow->method < METHOD_PUT;
    return true;
}
