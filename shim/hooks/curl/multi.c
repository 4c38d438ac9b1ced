/* Hooks for libcurl's multi interface. curl_easy_perform() comes through here too, with a transfer
 * that is already marked as its own. */
#include "transfer.h"

/* The library of each multi handle that the program has given a watched handle to. */
static struct registry multis;

APART FLAT static CURLMcode add_handle(CURLM *multi, CURL *easy, const void *caller)
{
    struct transfer *transfer = transfer_find(easy);
    if (!transfer)
        return PASS_ON_FROM(caller, CURLM_BAD_HANDLE, curl_multi_add_handle, multi, easy);
    if (transfer->phase == PHASE_EASY)
        return REAL(transfer->curl, curl_multi_add_handle)(multi, easy);

    CURLMcode code = REAL(transfer->curl, curl_multi_add_handle)(multi, easy);
    if (code != CURLM_OK)
        return code;
    if (!registry_get(&multis, multi))
        registry_put(&multis, multi, (void *)transfer->curl);
    transfer_begin(transfer, PHASE_MULTI);
    return code;
}

EXPORT CURLMcode curl_multi_add_handle(CURLM *multi, CURL *easy)
{
    const struct library *curl = own_caller(CALLER);
    return curl ? REAL(curl, curl_multi_add_handle)(multi, easy) : add_handle(multi, easy, CALLER);
}

APART FLAT static CURLMsg *info_read(CURLM *multi, int *queued, const void *caller)
{
    const struct library *curl = registry_get(&multis, multi);
    if (!curl)
        return PASS_ON_FROM(caller, NULL, curl_multi_info_read, multi, queued);

    CURLMsg *message = REAL(curl, curl_multi_info_read)(multi, queued);
    struct transfer *transfer =
        message && message->msg == CURLMSG_DONE ? transfer_find(message->easy_handle) : NULL;
    if (transfer && transfer->phase == PHASE_MULTI)
        message->data.result = transfer_end(transfer, message->data.result);
    return message;
}

EXPORT CURLMsg *curl_multi_info_read(CURLM *multi, int *queued)
{
    const struct library *curl = own_caller(CALLER);
    return curl ? REAL(curl, curl_multi_info_read)(multi, queued)
                : info_read(multi, queued, CALLER);
}

APART static CURLMcode remove_handle(CURLM *multi, CURL *easy, const void *caller)
{
    struct transfer *transfer = transfer_find(easy);
    if (!transfer)
        return PASS_ON_FROM(caller, CURLM_BAD_HANDLE, curl_multi_remove_handle, multi, easy);
    if (transfer->phase != PHASE_MULTI)
        return REAL(transfer->curl, curl_multi_remove_handle)(multi, easy);

    CURLMcode code = REAL(transfer->curl, curl_multi_remove_handle)(multi, easy);
    if (code == CURLM_OK)
        transfer_abandon(transfer);
    return code;
}

EXPORT CURLMcode curl_multi_remove_handle(CURLM *multi, CURL *easy)
{
    const struct library *curl = own_caller(CALLER);
    return curl ? REAL(curl, curl_multi_remove_handle)(multi, easy)
                : remove_handle(multi, easy, CALLER);
}

EXPORT CURLMcode curl_multi_cleanup(CURLM *multi)
{
    const struct library *curl = registry_remove(&multis, multi);
    if (!curl)
        return PASS_ON(CURLM_BAD_HANDLE, curl_multi_cleanup, multi);
    CURLMcode code = REAL(curl, curl_multi_cleanup)(multi);
    if (code == CURLM_RECURSIVE_API_CALL)
        registry_put(&multis, multi, (void *)curl);
    return code;
}
