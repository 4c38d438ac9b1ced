/* An ordinary libcurl program that knows nothing of retrycap. It has two retry layers: its client
 * code tries a handle again, and the application around that starts afresh.
 *
 * usage: client URL CLIENT_ATTEMPTS APP_ATTEMPTS */
#include <curl/curl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static char error[CURL_ERROR_SIZE];

static bool fetch(const char *url, long attempts)
{
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, error);

    bool fetched = false;
    while (!fetched && attempts-- > 0)
        fetched = curl_easy_perform(easy) == CURLE_OK;
    curl_easy_cleanup(easy);
    return fetched;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: client URL CLIENT_ATTEMPTS APP_ATTEMPTS\n", stderr);
        return 2;
    }
    for (long attempts = strtol(argv[3], NULL, 10); attempts > 0; attempts--)
        if (fetch(argv[1], strtol(argv[2], NULL, 10)))
            return 0;
    puts(error);
    return 1;
}
