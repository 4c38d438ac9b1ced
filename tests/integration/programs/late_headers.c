/* Reuses a handle in a multi handle as some programs do: it unmaps the old header list, adds the
 * handle, and only then gives it a new list. Prints each transfer's result code.
 *
 *     late_headers URL TRANSFERS */
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static CURLcode finish(CURLM *multi)
{
    int running;
    int queued;
    CURLMsg *message;
    while (curl_multi_perform(multi, &running), !(message = curl_multi_info_read(multi, &queued)))
        curl_multi_poll(multi, NULL, 0, 100, NULL);
    return message->data.result;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    CURLM *multi = curl_multi_init();
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, arguments[1]);
    curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    for (long left = strtol(arguments[2], NULL, 10); left > 0; left--) {
        struct curl_slist *list =
            mmap(NULL, sizeof *list, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        list->data = "Accept: text/plain";
        curl_multi_add_handle(multi, easy);
        curl_easy_setopt(easy, CURLOPT_HTTPHEADER, list);
        printf("%d\n", finish(multi));
        curl_multi_remove_handle(multi, easy);
        mprotect(list, sizeof *list, PROT_NONE);
    }
    curl_easy_cleanup(easy);
    curl_multi_cleanup(multi);
    return 0;
}
