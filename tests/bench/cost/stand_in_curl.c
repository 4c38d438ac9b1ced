/* A libcurl whose transfers succeed at once, so that only the hooks in front of it take time. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { OWN_CACHE_LINES = 256, UNWATCHED_FD = 3 };

struct easy {
    curl_prereq_callback on_request;
    void *request_data;
};

struct multi {
    CURLMsg message;
};

CURLcode curl_global_init(long flags)
{
    (void)flags;
    return CURLE_OK;
}

CURL *curl_easy_init(void)
{
    return calloc(1, OWN_CACHE_LINES);
}

void curl_easy_reset(CURL *curl)
{
    *(struct easy *)curl = (struct easy){0};
}

void curl_easy_cleanup(CURL *curl)
{
    free(curl);
}

CURLcode(curl_easy_setopt)(CURL *curl, CURLoption option, ...)
{
    struct easy *easy = curl;
    va_list arguments;
    va_start(arguments, option);
    if (option == CURLOPT_PREREQFUNCTION)
        easy->on_request = va_arg(arguments, curl_prereq_callback);
    if (option == CURLOPT_PREREQDATA)
        easy->request_data = va_arg(arguments, void *);
    va_end(arguments);
    return CURLE_OK;
}

CURLcode(curl_easy_getinfo)(CURL *curl, CURLINFO info, ...)
{
    (void)curl;
    va_list arguments;
    va_start(arguments, info);
    if (info == CURLINFO_RESPONSE_CODE)
        *va_arg(arguments, long *) = 200;
    va_end(arguments);
    return CURLE_OK;
}

CURLM *curl_multi_init(void)
{
    return calloc(1, OWN_CACHE_LINES);
}

CURLMcode curl_multi_cleanup(CURLM *multi)
{
    free(multi);
    return CURLM_OK;
}

CURLMcode curl_multi_add_handle(CURLM *multi, CURL *curl)
{
    ((struct multi *)multi)->message = (CURLMsg){.msg = CURLMSG_DONE, .easy_handle = curl};
    return CURLM_OK;
}

CURLMcode curl_multi_perform(CURLM *multi, int *running)
{
    const struct easy *easy = ((struct multi *)multi)->message.easy_handle;
    if (easy->on_request)
        easy->on_request(easy->request_data, "127.0.0.1", "127.0.0.1", 80, 50000);
    char reply[512];
    send(UNWATCHED_FD, "GET", 3, 0);
    recv(UNWATCHED_FD, reply, sizeof reply, 0);
    *running = 0;
    return CURLM_OK;
}

CURLMsg *curl_multi_info_read(CURLM *multi, int *queued)
{
    *queued = 0;
    return &((struct multi *)multi)->message;
}

/* Like libcurl's, this passes through the multi functions, which are hooked too. */
CURLcode curl_easy_perform(CURL *curl)
{
    struct multi multi;
    int count;
    curl_multi_add_handle(&multi, curl);
    curl_multi_perform(&multi, &count);
    CURLcode code = curl_multi_info_read(&multi, &count)->data.result;
    curl_multi_remove_handle(&multi, curl);
    return code;
}

CURLMcode curl_multi_remove_handle(CURLM *multi, CURL *curl)
{
    (void)multi, (void)curl;
    return CURLM_OK;
}

CURLMcode curl_multi_poll(CURLM *multi, struct curl_waitfd fds[], unsigned count, int ms,
                          int *ready)
{
    (void)multi, (void)fds, (void)count, (void)ms, (void)ready;
    return CURLM_OK;
}

curl_version_info_data *curl_version_info(CURLversion age)
{
    static curl_version_info_data data = {.version_num = LIBCURL_VERSION_NUM};
    (void)age;
    return &data;
}

struct curl_slist *curl_slist_append(struct curl_slist *list, const char *text)
{
    struct curl_slist *item = malloc(sizeof *item);
    if (item)
        *item = (struct curl_slist){(char *)text, list};
    return item;
}

void curl_slist_free_all(struct curl_slist *list)
{
    for (struct curl_slist *next; list; list = next) {
        next = list->next;
        free(list);
    }
}
