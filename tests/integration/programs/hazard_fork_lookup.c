/* Forks around the shim's searches of the loaded objects. See hazard.h. */
#include "hazard.h"

#include <curl/curl.h>
#include <dlfcn.h>

/* Each dlopen() makes the shim find libcurl again. This one changes nothing in the loader. */
static void *keep_searching(void *multi)
{
    for (int running;;) {
        CHECK(dlopen(NULL, RTLD_LAZY));
        CHECK(curl_multi_perform(multi, &running) == CURLM_OK);
    }
    return NULL;
}

static void children_use_libcurl(void)
{
    pthread_t thread;
    CHECK(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
    CHECK(!pthread_create(&thread, NULL, keep_searching, curl_multi_init()));
    for (int i = 0; i < 100; i++) {
        pid_t child = fork();
        if (!child) {
            alarm(20);
            _exit(curl_easy_init() ? 0 : 1);
        }
        reap(child);
    }
    _exit(0);
}

static void (*early_prepare)(void), (*early_child)(void);

static void call_early_prepare(void)
{
    if (early_prepare)
        early_prepare();
}

static void call_early_child(void)
{
    if (early_child)
        early_child();
}

static void register_early(void)
{
    pthread_atfork(call_early_prepare, NULL, call_early_child);
}

/* Before the shim, as the constructor of a library that the program links does. */
__attribute__((used, section(".preinit_array"))) static void (*const early)(void) = register_early;

static void *search_often(void *unused)
{
    for (int i = 0; i < 200; i++) {
        CHECK(dlopen(NULL, RTLD_LAZY));
        curl_easy_cleanup(curl_easy_init());
    }
    return unused;
}

static void search_here(void)
{
    search_often(NULL);
}

static void wait_for_a_search(void)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, search_often, NULL) && !pthread_join(thread, NULL));
}

/* If each search waited for the fork, this would take minutes. */
static void handlers_use_libcurl(void)
{
    early_prepare = wait_for_a_search;
    early_child = search_here;
    pid_t child = fork();
    if (!child)
        _exit(0);
    reap(child);
}

int main(int argc, char **argv)
{
    static const struct hazard hazards[] = {{"children-use-libcurl", children_use_libcurl},
                                            {"handlers-use-libcurl", handlers_use_libcurl},
                                            {NULL, NULL}};
    return run_case(hazards, argc, argv);
}
