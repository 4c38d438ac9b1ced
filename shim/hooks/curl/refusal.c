/* A refused transfer still makes the real call, with no protocol allowed. It then fails before any
 * DNS look-up, leaves getinfo clean and keeps its warm connection. */
#include "transfer.h"

#include <limits.h>

COLD void refusal_bar(struct transfer *transfer)
{
    REAL(transfer->curl, curl_easy_setopt)(transfer->easy, CURLOPT_PROTOCOLS, 0L);
    transfer->barred = true;
}

/* Gives `easy` the program's own values of what the shim has changed on the transfer's handle. The
 * protocol list is a security setting. */
COLD void refusal_lift(const struct transfer *transfer, CURL *easy)
{
    const struct shadow *shadow = &transfer->shadow;
    __typeof__(&curl_easy_setopt) set = REAL(transfer->curl, curl_easy_setopt);
    if (transfer->hurried)
        set(easy, CURLOPT_TIMEOUT_MS, shadow->timeout_ms);
    if (transfer->barred)
        set(easy, CURLOPT_PROTOCOLS, shadow->protocols);
    if (transfer->barred && shadow->protocols_text)
        set(easy, CURLOPT_PROTOCOLS_STR, shadow->protocols_text);
}

COLD CURLcode refusal_report(const struct transfer *transfer)
{
    if (transfer->shadow.error_buffer) {
        struct text text = text_in(transfer->shadow.error_buffer, CURL_ERROR_SIZE);
        explain_refusal(&text, &transfer->attempt);
    }
    /* On a fresh connection, a request that got no reply ends with "empty reply". */
    return transfer->standing == STANDING_REFUSED ? CURLE_COULDNT_CONNECT : CURLE_GOT_NOTHING;
}
