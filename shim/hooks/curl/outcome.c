/* Turns libcurl's result codes into outcomes. */
#include "transfer.h"

#include <errno.h>

/* The code does not say whether a request was sent: "couldn't connect" can follow a delivered POST.
 * So each of these is transient if nothing was sent, and otherwise as given. Codes that are not
 * here are faults on this machine, or the program's own doing. */
static const struct {
    CURLcode code;
    enum error_type error;
    enum outcome once_sent;
} failures[] = {
    {CURLE_COULDNT_RESOLVE_PROXY, ERROR_DNS, OUTCOME_AMBIGUOUS},
    {CURLE_COULDNT_RESOLVE_HOST, ERROR_DNS, OUTCOME_AMBIGUOUS},
    {CURLE_COULDNT_CONNECT, ERROR_REFUSED, OUTCOME_AMBIGUOUS},
    {CURLE_PROXY, ERROR_REFUSED, OUTCOME_AMBIGUOUS},
    {CURLE_QUIC_CONNECT_ERROR, ERROR_REFUSED, OUTCOME_AMBIGUOUS},
    {CURLE_SSL_CONNECT_ERROR, ERROR_TLS, OUTCOME_AMBIGUOUS},
    {CURLE_OPERATION_TIMEDOUT, ERROR_TIMEOUT, OUTCOME_AMBIGUOUS},
    {CURLE_GOT_NOTHING, ERROR_LOST_REPLY, OUTCOME_AMBIGUOUS},
    {CURLE_PARTIAL_FILE, ERROR_LOST_REPLY, OUTCOME_AMBIGUOUS},
    {CURLE_SEND_FAIL_REWIND, ERROR_LOST_REPLY, OUTCOME_AMBIGUOUS},
    {CURLE_SEND_ERROR, ERROR_RESET, OUTCOME_AMBIGUOUS},
    {CURLE_RECV_ERROR, ERROR_RESET, OUTCOME_AMBIGUOUS},
    {CURLE_HTTP2, ERROR_PROTOCOL, OUTCOME_AMBIGUOUS},
    {CURLE_HTTP2_STREAM, ERROR_PROTOCOL, OUTCOME_AMBIGUOUS},
    {CURLE_HTTP3, ERROR_PROTOCOL, OUTCOME_AMBIGUOUS},
    {CURLE_WEIRD_SERVER_REPLY, ERROR_PROTOCOL, OUTCOME_AMBIGUOUS},
    {CURLE_SSH, ERROR_PROTOCOL, OUTCOME_AMBIGUOUS},
    {CURLE_UPLOAD_FAILED, ERROR_PROTOCOL, OUTCOME_AMBIGUOUS},
    {CURLE_PEER_FAILED_VERIFICATION, ERROR_CERTIFICATE, OUTCOME_PERMANENT},
    {CURLE_SSL_PINNEDPUBKEYNOTMATCH, ERROR_CERTIFICATE, OUTCOME_PERMANENT},
    {CURLE_SSL_ISSUER_ERROR, ERROR_CERTIFICATE, OUTCOME_PERMANENT},
    {CURLE_SSL_INVALIDCERTSTATUS, ERROR_CERTIFICATE, OUTCOME_PERMANENT},
    {CURLE_TOO_MANY_REDIRECTS, ERROR_PROTOCOL, OUTCOME_PERMANENT},
    {CURLE_LOGIN_DENIED, ERROR_PROTOCOL, OUTCOME_PERMANENT},
    {CURLE_REMOTE_ACCESS_DENIED, ERROR_PROTOCOL, OUTCOME_PERMANENT},
    {CURLE_REMOTE_FILE_NOT_FOUND, ERROR_PROTOCOL, OUTCOME_PERMANENT},
};

static long number_info(const struct transfer *transfer, CURLINFO info)
{
    long number = 0;
    REAL(transfer->curl, curl_easy_getinfo)(transfer->easy, info, &number);
    return number;
}

/* Before 7.83 libcurl offers only its own reading of Retry-After. */
static void read_reply_headers(const struct transfer *transfer, struct reply_notes *notes)
{
    if (!REAL(transfer->curl, curl_easy_header)) {
        curl_off_t seconds = 0;
        REAL(transfer->curl, curl_easy_getinfo)(transfer->easy, CURLINFO_RETRY_AFTER, &seconds);
        notes->reply.has_retry_after = seconds > 0;
        notes->reply.retry_after_ns =
            seconds > 0 ? min_u64((uint64_t)seconds, INT32_MAX) * SECOND_NS : 0;
        return;
    }
    for (const struct known_header *known = known_headers; known < known_headers + KNOWN_HEADERS;
         known++) {
        struct curl_header *header;
        if (!is_reply_header(known) ||
            REAL(transfer->curl, curl_easy_header)(transfer->easy, known->name, 0, CURLH_HEADER, -1,
                                                   &header) != CURLHE_OK)
            continue;
        struct span value = span_of(header->value);
        reply_note_header(notes, known->header, span_trim(value));
    }
}

static struct result outcome_of_reply(const struct transfer *transfer, long status, bool as_error)
{
    struct reply_notes notes = {.reply = {.status = (uint16_t)status, .as_error = as_error}};
    struct result result = classify_reply(transfer->attempt.policy, &notes.reply);
    if (outcome_is_good(result.outcome))
        return result;
    read_reply_headers(transfer, &notes);
    return classify_reply(transfer->attempt.policy, reply_finish(&notes, clock_wall_ns()));
}

static bool was_sent(const struct transfer *transfer)
{
    if (transfer->sees_sends)
        return transfer->sends > (uint32_t)transfer->undelivered;
    return number_info(transfer, CURLINFO_REQUEST_SIZE) > 0;
}

static long final_status(const struct transfer *transfer)
{
    long status = transfer->url.is_http ? number_info(transfer, CURLINFO_RESPONSE_CODE) : 0;
    return status >= FIRST_FINAL_STATUS ? status : 0;
}

COLD static struct result outcome_of_error(const struct transfer *transfer, CURLcode code)
{
    long status = final_status(transfer);
    if (status >= FIRST_ERROR_STATUS)
        return outcome_of_reply(transfer, status, code == CURLE_HTTP_RETURNED_ERROR);
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        if (failures[i].code != code)
            continue;
        bool as_given = failures[i].once_sent == OUTCOME_PERMANENT || was_sent(transfer);
        return (struct result){.outcome = as_given ? failures[i].once_sent : OUTCOME_TRANSIENT,
                               .error = failures[i].error,
                               .status = (uint16_t)status};
    }
    return outcome_of_abandonment(transfer);
}

bool is_plain_success(const struct transfer *transfer, CURLcode code)
{
    if (code != CURLE_OK || !transfer->url.is_http)
        return false;
    unsigned long status = (unsigned long)number_info(transfer, CURLINFO_RESPONSE_CODE);
    return status < FIRST_ERROR_STATUS &&
           !status_set_has(&transfer->attempt.policy->failure_statuses, (unsigned)status);
}

struct result outcome_of_code(const struct transfer *transfer, CURLcode code)
{
    if (code != CURLE_OK)
        return outcome_of_error(transfer, code);
    long status = final_status(transfer);
    return status ? outcome_of_reply(transfer, status, false)
                  : (struct result){.outcome = OUTCOME_SUCCESS};
}

/* There is no result code: the program stopped the transfer, or never asked how it ended. What
 * getinfo holds is the last transfer's until this one has started. */
struct result outcome_of_abandonment(const struct transfer *transfer)
{
    if (!transfer->sends && !transfer->dialled)
        return (struct result){.outcome = OUTCOME_UNKNOWN};
    long status = final_status(transfer);
    if (status)
        return outcome_of_reply(transfer, status, false);
    if (!transfer->sends && number_info(transfer, CURLINFO_OS_ERRNO) == ECONNREFUSED &&
        !number_info(transfer, CURLINFO_NUM_CONNECTS))
        return classify_errno(ECONNREFUSED);
    if (!transfer->url.is_http)
        return (struct result){.outcome = OUTCOME_UNKNOWN};
    return classify_abandonment(excess(clock_now_ns(), transfer->attempt.began_ns),
                                was_sent(transfer));
}
