/* A plug-in that may never call libcurl until its destructor runs, as both are being unloaded. */
#include <curl/curl.h>

void parting_fetch(const char *url, int times);

void parting_fetch(const char *url, int times)
{
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    for (int i = 0; i < times; i++)
        curl_easy_perform(easy);
    curl_easy_cleanup(easy);
}

__attribute__((destructor)) static void on_unload(void)
{
    curl_easy_cleanup(curl_easy_init());
    curl_global_cleanup();
}
