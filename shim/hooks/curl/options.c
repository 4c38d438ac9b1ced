/* Keeps the shadow in step with curl_easy_setopt(). */
#include "transfer.h"

#include "hash.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Options that make one call differ from another: its range, route and credentials. Lists are
 * hashed now, because a program may free them once libcurl has read them. */
static const struct {
    CURLoption option;
    enum { AS_TEXT, AS_LIST, AS_NUMBER } form;
} identifying[IDENTIFYING_OPTIONS] = {
    {CURLOPT_RANGE, AS_TEXT},
    {CURLOPT_RESUME_FROM, AS_NUMBER},
    {CURLOPT_RESUME_FROM_LARGE, AS_NUMBER},
    {CURLOPT_REQUEST_TARGET, AS_TEXT},
    {CURLOPT_PROXY, AS_TEXT},
    {CURLOPT_PRE_PROXY, AS_TEXT},
    {CURLOPT_PROXYPORT, AS_NUMBER},
    {CURLOPT_NOPROXY, AS_TEXT},
    {CURLOPT_PORT, AS_NUMBER},
    {CURLOPT_RESOLVE, AS_LIST},
    {CURLOPT_CONNECT_TO, AS_LIST},
    {CURLOPT_IPRESOLVE, AS_NUMBER},
    {CURLOPT_INTERFACE, AS_TEXT},
    {CURLOPT_UNIX_SOCKET_PATH, AS_TEXT},
    {CURLOPT_ABSTRACT_UNIX_SOCKET, AS_TEXT},
    {CURLOPT_USERPWD, AS_TEXT},
    {CURLOPT_USERNAME, AS_TEXT},
    {CURLOPT_PASSWORD, AS_TEXT},
    {CURLOPT_PROXYUSERPWD, AS_TEXT},
    {CURLOPT_PROXYUSERNAME, AS_TEXT},
    {CURLOPT_PROXYPASSWORD, AS_TEXT},
    {CURLOPT_XOAUTH2_BEARER, AS_TEXT},
    {CURLOPT_COOKIE, AS_TEXT},
    {CURLOPT_COOKIEFILE, AS_TEXT},
    {CURLOPT_SSLCERT, AS_TEXT},
    {CURLOPT_QUOTE, AS_LIST},
    {CURLOPT_POSTQUOTE, AS_LIST},
    {CURLOPT_MAIL_RCPT, AS_LIST},
};

void shadow_reset(struct shadow *shadow)
{
    *shadow =
        (struct shadow){.fields_size = -1, .upload_size = -1, .protocols = (long)CURLPROTO_ALL};
}

static uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

static uint64_t hash_option(size_t index, union option_value value)
{
    if (!value.pointer)
        return 0;
    if (identifying[index].form != AS_LIST)
        return hash_pair(index, identifying[index].form == AS_TEXT ? hash_text(value.pointer)
                                                                   : (uint64_t)value.number);
    uint64_t hash = index;
    for (const struct curl_slist *item = value.pointer; item; item = item->next)
        hash = hash_pair(hash, item->data ? hash_text(item->data) : 0);
    return hash;
}

static void changes_request(struct transfer *transfer)
{
    if (UNLIKELY(transfer->phase != PHASE_IDLE))
        transfer_reconsider(transfer);
}

static size_t index_of(CURLoption option)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < COUNT_OF(identifying); i++)
        if (identifying[i].option == option)
            return i;
    return NO_SLOT;
}

static void note_identifying(struct transfer *transfer, CURLoption option, union option_value value)
{
    struct shadow *shadow = &transfer->shadow;
    size_t index = index_of(option);
    if (index == NO_SLOT)
        return;
    changes_request(transfer);
    uint64_t hash = hash_option(index, value);
    shadow->options_identity += hash - shadow->options[index];
    shadow->options[index] = hash;
}

static void set_method(struct transfer *transfer, enum method method)
{
    changes_request(transfer);
    transfer->shadow.method = method;
}

static void set_fields(struct transfer *transfer, const char *fields, bool copied)
{
    struct shadow *shadow = &transfer->shadow;
    set_method(transfer, METHOD_POST);
    shadow->fields = copied ? NULL : fields;
    shadow->copied_body = (struct body){0};
    if (copied && fields)
        shadow->copied_body = fields_body(fields, shadow->fields_size);
}

/* libcurl's own rules for which option leads to which method. */
static bool note_method_or_body(struct transfer *transfer, CURLoption option,
                                union option_value value)
{
    struct shadow *shadow = &transfer->shadow;
    switch (option) {
    case CURLOPT_HTTPGET:
        shadow->uploads &= !value.number;
        set_method(transfer, value.number ? METHOD_GET : shadow->method);
        return true;
    case CURLOPT_NOBODY:
        set_method(transfer, value.number                    ? METHOD_HEAD
                             : shadow->method == METHOD_HEAD ? METHOD_GET
                                                             : shadow->method);
        return true;
    case CURLOPT_UPLOAD:
    case CURLOPT_PUT:
        shadow->uploads = value.number;
        set_method(transfer, value.number ? METHOD_PUT : METHOD_GET);
        return true;
    case CURLOPT_POST:
        set_method(transfer, value.number ? METHOD_POST : METHOD_GET);
        return true;
    case CURLOPT_POSTFIELDS:
    case CURLOPT_COPYPOSTFIELDS:
        set_fields(transfer, value.pointer, option == CURLOPT_COPYPOSTFIELDS);
        return true;
    case CURLOPT_POSTFIELDSIZE:
    case CURLOPT_POSTFIELDSIZE_LARGE:
        changes_request(transfer);
        if (value.offset != shadow->fields_size && shadow->method == METHOD_POST)
            shadow->copied_body = (struct body){0}; /* libcurl drops or cuts its copy */
        shadow->fields_size = value.offset;
        return true;
    case CURLOPT_HTTPPOST:
        set_method(transfer, METHOD_FORM);
        shadow->form = value.pointer;
        return true;
    case CURLOPT_MIMEPOST:
        set_method(transfer, METHOD_MIME);
        shadow->mime = value.pointer;
        shadow->copied_body = (struct body){0};
        return true;
    case CURLOPT_CUSTOMREQUEST:
        changes_request(transfer);
        request_set_custom_method(transfer, value.pointer);
        return true;
    case CURLOPT_CONNECT_ONLY:
        changes_request(transfer);
        shadow->connect_only = value.number;
        return true;
    default:
        return false;
    }
}

/* A list is kept as it was given, to be given again after a refusal. If there is no memory for it,
 * what is put back allows nothing: that is safer than allowing everything. */
COLD static void note_protocols(struct transfer *transfer, CURLoption option,
                                union option_value value, CURLcode code)
{
    struct shadow *shadow = &transfer->shadow;
    if (code == CURLE_UNKNOWN_OPTION)
        return;
    bool as_text = option == CURLOPT_PROTOCOLS_STR && value.pointer;
    size_t size = as_text ? strlen(value.pointer) + 1 : 0;
    if (code != CURLE_OK && shadow->protocols_text && !transfer->barred)
        return;
    free(shadow->protocols_text);
    shadow->protocols_text = as_text ? malloc(size) : NULL;
    if (shadow->protocols_text)
        memcpy(shadow->protocols_text, value.pointer, size);
    else if (option == CURLOPT_PROTOCOLS)
        shadow->protocols = value.number;
    else if (code == CURLE_OK)
        shadow->protocols = as_text ? 0 : (long)CURLPROTO_ALL;
    if (transfer->barred)
        refusal_bar(transfer);
}

static void note_other(struct transfer *transfer, CURLoption option, union option_value value)
{
    struct shadow *shadow = &transfer->shadow;
    switch (option) {
    case CURLOPT_CURLU:
        changes_request(transfer);
        shadow->url_handle = value.pointer;
        break;
    case CURLOPT_HTTPHEADER:
        changes_request(transfer);
        shadow->headers = value.pointer;
        break;
    case CURLOPT_ERRORBUFFER:
        shadow->error_buffer = value.pointer;
        break;
    case CURLOPT_TIMEOUT:
        shadow->timeout_ms = value.number < LONG_MAX / 1000 ? value.number * 1000 : LONG_MAX;
        break;
    case CURLOPT_TIMEOUT_MS:
        shadow->timeout_ms = value.number;
        break;
    case CURLOPT_INFILESIZE:
    case CURLOPT_INFILESIZE_LARGE:
        /* The curl tool sets the same size again before each retry. */
        transfer->touches -= value.offset == shadow->upload_size;
        shadow->upload_size = value.offset;
        break;
    case CURLOPT_PORT:
        note_identifying(transfer, option, value);
        shadow->port = (uint16_t)value.number;
        request_aim_port(transfer);
        break;
    default:
        if (!note_method_or_body(transfer, option, value))
            note_identifying(transfer, option, value);
    }
}

void shadow_option(struct transfer *transfer, CURLoption option, union option_value value,
                   CURLcode code)
{
    transfer->touches++;
    transfer->shadow.described = false;
    if (option == CURLOPT_PROTOCOLS || option == CURLOPT_PROTOCOLS_STR)
        note_protocols(transfer, option, value, code);
    else if (code == CURLE_OK)
        note_other(transfer, option, value);
}

void shadow_url(struct transfer *transfer, const char *url)
{
    transfer->touches++;
    changes_request(transfer);
    request_set_url(transfer, url);
}
