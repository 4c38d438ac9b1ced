/* crowd PORT DEAD_PORT: threads storm through libcurl, plain sockets and connect() at once, between
 * healthy calls, so that a sanitizer sees the hooks, the core and the log under contention. */
#include "load.h"
#include "sanitizer.h"

enum { THREADS = 12, ROUNDS = 100 };

static void by_easy(const char *kind, long number)
{
    CURL *easy = handle_for(kind, number);
    CURL *copy = curl_easy_duphandle(easy);
    curl_easy_cleanup(easy);
    curl_easy_perform(copy);
    curl_easy_cleanup(copy);
}

static void by_multi(const char *kind, long number)
{
    CURLM *multi = curl_multi_init();
    CURL *easy = handle_for(kind, number);
    curl_multi_add_handle(multi, easy);
    for (int count; !curl_multi_perform(multi, &count) && !curl_multi_info_read(multi, &count);)
        curl_multi_poll(multi, NULL, 0, 10, NULL);
    curl_multi_remove_handle(multi, easy);
    curl_easy_cleanup(easy);
    curl_multi_cleanup(multi);
}

static void *storm(void *unused)
{
    static void (*const ways[])(const char *, long) = {by_easy, by_multi, ask_afresh_for};
    static atomic_long started;
    long number = atomic_fetch_add_explicit(&started, 1, memory_order_relaxed);
    for (int round = 0; round < ROUNDS; round++) {
        ways[number % 3]("storm", number);
        ways[round % 3]("ok", round % 2);
        ways[round % 3]("fail", 0);
        dial_dead((uint32_t)round % 2);
    }
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3 && curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
    aim_at_both(argv + 1);
    load_debug_information();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(!pthread_create(&threads[i], NULL, storm, NULL));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    curl_global_cleanup();
    return 0;
}
