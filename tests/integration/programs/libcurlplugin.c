/* A plug-in that brings its own flavour of libcurl into a process. */
#include <curl/curl.h>

const char *plugin_flavour(void);
CURL *plugin_open(const char *url);
int plugin_perform(CURL *easy);

const char *plugin_flavour(void)
{
    return curl_version_info(CURLVERSION_NOW)->ssl_version;
}

CURL *plugin_open(const char *url)
{
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    return easy;
}

int plugin_perform(CURL *easy)
{
    return (int)curl_easy_perform(easy);
}
