/* usage: client URL ATTEMPTS TIMEOUT_MS
 * Two retry layers, as an application around an SDK has: the inner reuses its libcurl handle, the
 * outer makes a new one. Both back off exponentially, with full jitter. */
#include <curl/curl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { CLIENT_BACKOFF_MS = 200, APP_BACKOFF_MS = 1000 };

static unsigned seed;

static void back_off(long attempt, long base_ms)
{
    if (attempt)
        usleep((useconds_t)(rand_r(&seed) % (base_ms << (attempt - 1))) * 1000);
}

static bool fetch(const char *url, long attempts, long timeout_ms)
{
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, timeout_ms);
    long status = 0;
    for (long attempt = 0; attempt < attempts && status != 200; attempt++) {
        back_off(attempt, CLIENT_BACKOFF_MS);
        if (curl_easy_perform(easy) == CURLE_OK)
            curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    }
    curl_easy_cleanup(easy);
    return status == 200;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    seed = (unsigned)getpid();
    long attempts = strtol(argv[2], NULL, 10), timeout_ms = strtol(argv[3], NULL, 10);
    for (long attempt = 0; attempt < attempts; attempt++) {
        back_off(attempt, APP_BACKOFF_MS);
        if (fetch(argv[1], attempts, timeout_ms))
            return 0;
    }
    return 1;
}
