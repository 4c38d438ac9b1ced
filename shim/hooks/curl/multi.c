/* Hooks for libcurl's multi interface. curl_easy_perform() comes through here too, with a transfer
 * that is already marked as its own. */
#include "transfer.h"

#include <stdlib.h>

/* A multi handle that the program has given a watched handle to. */
struct multi {
    const struct library *curl;
    struct link waiting;
};

static struct registry multis;

APART static struct multi *track(const CURLM *handle, const struct library *curl)
{
    struct multi *multi = malloc(sizeof *multi);
    if (multi && registry_put(&multis, handle, multi)) {
        *multi = (struct multi){curl, {&multi->waiting, &multi->waiting}};
        return multi;
    }
    free(multi);
    ADD(host.core.budget->unwatched, 1);
    return NULL;
}

/* Until it is driven, a program may still set options, and the lists and buffers that the handle
 * points to need not be valid. */
static void enqueue(const CURLM *handle, struct transfer *transfer)
{
    struct multi *multi = registry_get(&multis, handle);
    if (!multi && !(multi = track(handle, transfer->curl)))
        return;
    link_remove(&transfer->waiting);
    transfer->waiting = (struct link){multi->waiting.previous, &multi->waiting};
    multi->waiting.previous->next = &transfer->waiting;
    multi->waiting.previous = &transfer->waiting;
}

/* The library that is to drive the multi handle, once its new transfers have been judged. */
static const struct library *prepare(const CURLM *handle, const void *caller)
{
    struct multi *multi = registry_get(&multis, handle);
    if (!multi)
        return library_for_caller(&libcurls, caller);
    while (multi->waiting.next != &multi->waiting) {
        struct transfer *transfer = (struct transfer *)multi->waiting.next;
        link_remove(&transfer->waiting);
        if (transfer->standing == STANDING_UNJUDGED)
            transfer_judge(transfer);
    }
    return multi->curl;
}

APART FLAT static CURLMcode perform(CURLM *multi, int *running, const void *caller)
{
    const struct library *curl = prepare(multi, caller);
    return curl ? REAL(curl, curl_multi_perform)(multi, running) : CURLM_BAD_HANDLE;
}

EXPORT CURLMcode curl_multi_perform(CURLM *multi, int *running)
{
    const struct library *curl = calling_libcurl(CALLER);
    return curl ? REAL(curl, curl_multi_perform)(multi, running) : perform(multi, running, CALLER);
}

EXPORT CURLMcode curl_multi_socket_action(CURLM *multi, curl_socket_t fd, int events, int *running)
{
    const struct library *curl = prepare(multi, CALLER);
    return curl ? REAL(curl, curl_multi_socket_action)(multi, fd, events, running)
                : CURLM_BAD_HANDLE;
}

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
    transfer_begin(transfer, PHASE_MULTI);
    enqueue(multi, transfer);
    return code;
}

EXPORT CURLMcode curl_multi_add_handle(CURLM *multi, CURL *easy)
{
    const struct library *curl = calling_libcurl(CALLER);
    return curl ? REAL(curl, curl_multi_add_handle)(multi, easy) : add_handle(multi, easy, CALLER);
}

APART FLAT static CURLMsg *info_read(CURLM *multi, int *queued, const void *caller)
{
    const struct multi *known = registry_get(&multis, multi);
    if (!known)
        return PASS_ON_FROM(caller, NULL, curl_multi_info_read, multi, queued);

    CURLMsg *message = REAL(known->curl, curl_multi_info_read)(multi, queued);
    struct transfer *transfer =
        message && message->msg == CURLMSG_DONE ? transfer_find(message->easy_handle) : NULL;
    if (transfer && transfer->phase == PHASE_MULTI)
        message->data.result = transfer_end(transfer, message->data.result);
    return message;
}

EXPORT CURLMsg *curl_multi_info_read(CURLM *multi, int *queued)
{
    const struct library *curl = calling_libcurl(CALLER);
    return curl ? REAL(curl, curl_multi_info_read)(multi, queued)
                : info_read(multi, queued, CALLER);
}

/* For a handle that is unknown, or whose result has not been collected. */
APART static CURLMcode remove_otherwise(CURLM *multi, CURL *easy, struct transfer *transfer,
                                        const void *caller)
{
    if (!transfer)
        return PASS_ON_FROM(caller, CURLM_BAD_HANDLE, curl_multi_remove_handle, multi, easy);
    CURLMcode code = REAL(transfer->curl, curl_multi_remove_handle)(multi, easy);
    if (code == CURLM_OK)
        transfer_abandon(transfer);
    return code;
}

EXPORT CURLMcode curl_multi_remove_handle(CURLM *multi, CURL *easy)
{
    const struct library *curl = calling_libcurl(CALLER);
    if (curl)
        return REAL(curl, curl_multi_remove_handle)(multi, easy);
    struct transfer *transfer = transfer_find(easy);
    return transfer && transfer->phase != PHASE_MULTI
               ? REAL(transfer->curl, curl_multi_remove_handle)(multi, easy)
               : remove_otherwise(multi, easy, transfer, CALLER);
}

EXPORT CURLMcode curl_multi_cleanup(CURLM *multi)
{
    /* Forgotten first: once it is freed, another thread's new handle may have its address. */
    struct multi *known = registry_remove(&multis, multi);
    if (!known)
        return PASS_ON(CURLM_BAD_HANDLE, curl_multi_cleanup, multi);
    CURLMcode code = REAL(known->curl, curl_multi_cleanup)(multi);
    if (code == CURLM_RECURSIVE_API_CALL && registry_put(&multis, multi, known))
        return code;
    while (known->waiting.next != &known->waiting)
        link_remove(known->waiting.next);
    free(known);
    return code;
}
