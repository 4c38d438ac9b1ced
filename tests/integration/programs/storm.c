/* storm URL THREADS ATTEMPTS: each thread repeats a call of its own, URL/PID/THREAD, so the server
 * can tell first attempts from retries. */
#include <curl/curl.h>
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS_MAX = 64 };

static const char *base_url;
static long attempts;
static atomic_int next_thread;

static void *repeat_call(void *unused)
{
    char url[256];
    snprintf(url, sizeof url, "%s/%d/%d", base_url, getpid(), next_thread++);
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    for (long i = 0; i < attempts; i++)
        curl_easy_perform(easy);
    curl_easy_cleanup(easy);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS_MAX];
    long count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > THREADS_MAX)
        errx(2, "usage: storm URL THREADS ATTEMPTS");
    base_url = argv[1];
    attempts = strtol(argv[3], NULL, 10);

    curl_global_init(CURL_GLOBAL_DEFAULT);
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, repeat_call, NULL) != 0)
            errx(2, "cannot start a thread");
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
