/* Hooks for libcurl's easy interface. */
#include "transfer.h"

#include "hash.h"

#include <stdlib.h>
#include <string.h>

struct family libcurls = {
    .marker = "curl_version_info",
    .names = CURL_REQUIRED(LIBRARY_FUNCTION_NAME) CURL_OPTIONAL(LIBRARY_FUNCTION_NAME),
    .required = REAL_curl_easy_reset, /* the first that is optional */
    .versions = "CURL_OPENSSL_4\0CURL_OPENSSL_3\0CURL_GNUTLS_3\0CURL_GNUTLS_4\0CURL_NSS_3\0",
};

struct registry transfers;

static void forget(const CURL *easy)
{
    struct transfer *transfer = registry_remove(&transfers, easy);
    if (!transfer)
        return;
    link_remove(&transfer->waiting);
    free(transfer->shadow.protocols_text);
    free(transfer);
}

static struct transfer *track(CURL *easy, const struct library *curl)
{
    forget(easy); /* the last handle at this address may have been freed unseen */
    struct transfer *transfer = malloc(sizeof *transfer);
    if (!transfer || !registry_put(&transfers, easy, transfer)) {
        free(transfer);
        ADD(host.core.budget->unwatched, 1);
        return NULL;
    }
    static _Atomic uint64_t handles;
    *transfer = (struct transfer){.easy = easy, .curl = curl};
    transfer->touches = hash_pair(host.core.process, ADD(handles, 1));
    shadow_reset(&transfer->shadow);
    callbacks_install(transfer);
    return transfer;
}

EXPORT CURL *curl_easy_init(void)
{
    const struct library *curl = library_for_caller(&libcurls, CALLER);
    CURL *easy = curl && REAL(curl, curl_easy_init) ? REAL(curl, curl_easy_init)() : NULL;
    if (easy && curl->complete && !library_holds(curl, CALLER) && host_is_on())
        track(easy, curl);
    return easy;
}

static void copy_options(struct transfer *copy, const struct transfer *original)
{
    struct shadow *shadow = &copy->shadow;
    *shadow = original->shadow;
    copy->url = original->url;
    copy->method = original->method;
    copy->attempt = original->attempt;
    if (shadow->mime)
        shadow->copied_body = mime_body(shadow->mime);
    shadow->mime = NULL;
}

EXPORT CURL *curl_easy_duphandle(CURL *easy)
{
    const struct transfer *original = transfer_find(easy);
    if (!original)
        return PASS_ON(NULL, curl_easy_duphandle, easy);

    CURL *duplicate = REAL(original->curl, curl_easy_duphandle)(easy);
    if (!duplicate)
        return NULL;
    refusal_lift(original, duplicate);
    callbacks_restore(original, duplicate);

    /* libcurl duplicates a handle for a server push, and may free that without telling. */
    const char *protocols = original->shadow.protocols_text;
    char *protocols_copy = protocols ? malloc(strlen(protocols) + 1) : NULL;
    bool trackable = !library_holds(original->curl, CALLER) && (protocols_copy || !protocols);
    struct transfer *copy = trackable ? track(duplicate, original->curl) : NULL;
    if (!copy) {
        free(protocols_copy);
        return duplicate;
    }
    copy_options(copy, original);
    copy->shadow.protocols_text =
        protocols ? memcpy(protocols_copy, protocols, strlen(protocols) + 1) : NULL;
    return duplicate;
}

EXPORT void curl_easy_reset(CURL *easy)
{
    struct transfer *transfer = transfer_find(easy);
    if (!transfer) {
        PASS_ON((void)0, curl_easy_reset, easy);
        return;
    }
    transfer_abandon(transfer);
    REAL(transfer->curl, curl_easy_reset)(easy);
    free(transfer->shadow.protocols_text);
    if (transfer->shadow.port) /* the aim is not the URL's own */
        transfer->url = (struct last_url){0};
    shadow_reset(&transfer->shadow);
    transfer->failed_identity = 0;
    transfer->touches++;
    callbacks_install(transfer);
}

EXPORT void curl_easy_cleanup(CURL *easy)
{
    struct transfer *transfer = transfer_find(easy);
    if (!transfer) {
        PASS_ON((void)0, curl_easy_cleanup, easy);
        return;
    }
    /* Forgotten first: once it is freed, another thread's new handle may have its address. */
    __typeof__(&curl_easy_cleanup) cleanup = REAL(transfer->curl, curl_easy_cleanup);
    transfer_abandon(transfer);
    callbacks_restore(transfer, easy);
    forget(easy);
    cleanup(easy);
}

APART static CURLcode set_option(struct transfer *transfer, CURLoption option,
                                 union option_value value)
{
    if (callbacks_intercept(transfer, option, value))
        return CURLE_OK;
    CURLcode code = REAL(transfer->curl, curl_easy_setopt)(transfer->easy, option, value.pointer);
    shadow_option(transfer, option, value, code);
    return code;
}

COLD static CURLcode fail_url(struct transfer *transfer, CURLcode code)
{
    shadow_url(transfer, NULL);
    return code;
}

APART FLAT static CURLcode set_url(struct transfer *transfer, const char *url)
{
    CURLcode code = REAL(transfer->curl, curl_easy_setopt)(transfer->easy, CURLOPT_URL, url);
    if (UNLIKELY(code != CURLE_OK))
        return fail_url(transfer, code);
    shadow_url(transfer, url);
    return CURLE_OK;
}

APART static CURLcode pass_option_on(CURL *easy, CURLoption option, void *value, const void *caller)
{
    return PASS_ON_FROM(caller, CURLE_FAILED_INIT, curl_easy_setopt, easy, option, value);
}

/* curl_easy_setopt() is variadic, but on 64-bit Linux its one further argument, be it a long, a
 * curl_off_t or any pointer, travels just as a fixed one would. */
_Static_assert(sizeof(long) == sizeof(void *) && sizeof(long) == sizeof(curl_off_t), "needs LP64");
EXPORT CURLcode hook_setopt(CURL *easy, CURLoption option, void *value) __asm__("curl_easy_setopt");

CURLcode hook_setopt(CURL *easy, CURLoption option, void *value)
{
    struct transfer *transfer = transfer_find(easy);
    if (!transfer)
        return pass_option_on(easy, option, value, CALLER);
    return option == CURLOPT_URL
               ? set_url(transfer, value)
               : set_option(transfer, option, (union option_value){.pointer = value});
}

EXPORT FLAT CURLcode curl_easy_perform(CURL *easy)
{
    struct transfer *transfer = transfer_find(easy);
    if (!transfer)
        return PASS_ON(CURLE_FAILED_INIT, curl_easy_perform, easy);
    if (UNLIKELY(transfer->phase == PHASE_EASY)) /* from its own callback: libcurl will object */
        return REAL(transfer->curl, curl_easy_perform)(easy);

    transfer_begin(transfer, PHASE_EASY);
    transfer_judge(transfer);
    return transfer_end(transfer, REAL(transfer->curl, curl_easy_perform)(easy));
}
