/* Requests through libcurl, on one kept-alive connection. Each sets its URL, as programs do. */
#include "client.h"

#include <curl/curl.h>
#include <pthread.h>
#include <stdio.h>

struct session {
    const struct plan *plan;
    CURL *easy;
    CURLM *multi;
    struct curl_slist *headers;
};

static size_t discard(char *bytes, size_t size, size_t count, void *unused)
{
    (void)bytes, (void)unused;
    return size * count;
}

static void configure(const struct session *session)
{
    const struct plan *plan = session->plan;
    curl_easy_setopt(session->easy, CURLOPT_WRITEFUNCTION, discard);
    if (session->headers)
        curl_easy_setopt(session->easy, CURLOPT_HTTPHEADER, session->headers);
    if (plan->tls) {
        curl_easy_setopt(session->easy, CURLOPT_CAINFO, "certificate.pem");
        curl_easy_setopt(session->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    }
}

static CURLcode perform_easy(const struct session *session)
{
    return curl_easy_perform(session->easy);
}

static CURLcode perform_multi(const struct session *session)
{
    int running, queued;
    curl_multi_add_handle(session->multi, session->easy);
    while (curl_multi_perform(session->multi, &running) == CURLM_OK && running)
        curl_multi_poll(session->multi, NULL, 0, 1000, NULL);
    const CURLMsg *message = curl_multi_info_read(session->multi, &queued);
    CURLcode code = message ? message->data.result : CURLE_FAILED_INIT;
    curl_multi_remove_handle(session->multi, session->easy);
    return code;
}

/* Left to itself, libcurl makes the other threads spin meanwhile, which would be counted. */
static void start_libcurl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static void repeat(const struct plan *plan, long first, CURLcode perform(const struct session *),
                   bool resets)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libcurl);
    struct session session = {plan, curl_easy_init(), curl_multi_init(), NULL};
    for (const char *const *header = plan->headers; *header; header++)
        session.headers = curl_slist_append(session.headers, *header);
    configure(&session);
    char url[LINE_SIZE];
    int length = snprintf(url, sizeof url, "%s://127.0.0.1:%d%s%s", plan->tls ? "https" : "http",
                          plan->port, plan->path, plan->distinct ? "/" SERIAL_DIGITS : "");

    for (long serial = first; serial < first + plan->requests; serial++) {
        if (resets) {
            curl_easy_reset(session.easy);
            configure(&session);
        }
        if (plan->distinct)
            put_serial(url + length, serial);
        curl_easy_setopt(session.easy, CURLOPT_URL, url);
        if (plan->body_size) {
            curl_easy_setopt(session.easy, CURLOPT_POSTFIELDSIZE, (long)plan->body_size);
            curl_easy_setopt(session.easy, CURLOPT_POSTFIELDS, plan->body);
        }
        long status = 0;
        require(perform(&session) == CURLE_OK, "a transfer");
        curl_easy_getinfo(session.easy, CURLINFO_RESPONSE_CODE, &status);
        require(status == plan->status, "the expected status");
    }
    reach_peak();
    curl_easy_cleanup(session.easy);
    curl_multi_cleanup(session.multi);
    curl_slist_free_all(session.headers);
}

void drive_easy(const struct plan *plan, long first)
{
    repeat(plan, first, perform_easy, false);
}

void drive_reset(const struct plan *plan, long first)
{
    repeat(plan, first, perform_easy, true);
}

void drive_multi(const struct plan *plan, long first)
{
    repeat(plan, first, perform_multi, false);
}
