/* Its constructor, which runs under the loader's lock, waits for a thread that uses libcurl. */
#include <curl/curl.h>
#include <pthread.h>

static void *use_libcurl(void *unused)
{
    curl_easy_cleanup(curl_easy_init());
    return unused;
}

__attribute__((constructor)) static void on_load(void)
{
    pthread_t thread;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    if (pthread_create(&thread, NULL, use_libcurl, NULL) == 0)
        pthread_join(thread, NULL);
}
