/* Forks while another thread keeps the shim searching the loaded objects. See hazard.h. */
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

int main(int argc, char **argv)
{
    static const struct hazard hazards[] = {{"children-use-libcurl", children_use_libcurl},
                                            {NULL, NULL}};
    return run_case(hazards, argc, argv);
}
