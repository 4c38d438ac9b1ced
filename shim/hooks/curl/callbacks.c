/* The two callbacks through which the shim sees inside a transfer: each socket that it opens, and
 * each request that it sends. */
#include "transfer.h"

#include "../socket/descriptors.h"
#include "../socket/peer.h"

#include <poll.h>

static int on_socket(void *data, curl_socket_t fd, curlsocktype purpose)
{
    struct transfer *transfer = data;
    const struct shadow *shadow = &transfer->shadow;
    if (!transfer_may_start(transfer))
        return CURL_SOCKOPT_ERROR;
    transfer->dialled = true;
    descriptor_set(fd, DESCRIPTOR_IGNORED); /* the attempt is charged here, not by connect() */
    return shadow->sockopt ? shadow->sockopt(shadow->sockopt_data, fd, purpose) : CURL_SOCKOPT_OK;
}

/* A server may have closed an idle connection without libcurl having noticed yet. */
COLD static bool is_already_closed(const struct transfer *transfer)
{
    curl_socket_t fd = CURL_SOCKET_BAD;
    REAL(transfer->curl, curl_easy_getinfo)(transfer->easy, CURLINFO_ACTIVESOCKET, &fd);
    return socket_has_event(fd, POLLRDHUP);
}

/* Redirects and rounds of authentication raise the count; a re-send does not. */
COLD static bool may_send_again(struct transfer *transfer)
{
    long before = transfer->sends > 1 ? transfer->redirects : 0;
    REAL(transfer->curl, curl_easy_getinfo)
    (transfer->easy, CURLINFO_REDIRECT_COUNT, &transfer->redirects);
    if (transfer->redirects != before || transfer->undelivered || !transfer->url.is_http ||
        gate_resend(&transfer->attempt))
        return true;
    transfer->standing = STANDING_RESEND_REFUSED;
    transfer->failed_identity = transfer->attempt.facts.identity;
    return false;
}

APART static int on_any_request(struct transfer *transfer, char *peer_ip, char *local_ip,
                                int peer_port, int local_port)
{
    const struct shadow *shadow = &transfer->shadow;
    if (!transfer_may_start(transfer))
        return CURL_PREREQFUNC_ABORT;
    if (transfer->standing == STANDING_SENT) {
        if (transfer->sends && !may_send_again(transfer))
            return CURL_PREREQFUNC_ABORT;
        transfer->undelivered =
            core_guards_resend(&transfer->attempt) && is_already_closed(transfer);
    }
    transfer->sends++;
    return shadow->prereq
               ? shadow->prereq(shadow->prereq_data, peer_ip, local_ip, peer_port, local_port)
               : CURL_PREREQFUNC_OK;
}

FLAT static int on_request(void *data, char *peer_ip, char *local_ip, int peer_port, int local_port)
{
    struct transfer *transfer = data;
    if (UNLIKELY(transfer->standing != STANDING_SENT || transfer->sends ||
                 transfer->shadow.prereq || core_guards_resend(&transfer->attempt)))
        return on_any_request(transfer, peer_ip, local_ip, peer_port, local_port);
    transfer->undelivered = false;
    transfer->sends = 1;
    return CURL_PREREQFUNC_OK;
}

void callbacks_install(struct transfer *transfer)
{
    __typeof__(&curl_easy_setopt) set = REAL(transfer->curl, curl_easy_setopt);
    set(transfer->easy, CURLOPT_SOCKOPTFUNCTION, on_socket);
    set(transfer->easy, CURLOPT_SOCKOPTDATA, transfer);
    transfer->sees_sends = set(transfer->easy, CURLOPT_PREREQFUNCTION, on_request) == CURLE_OK;
    set(transfer->easy, CURLOPT_PREREQDATA, transfer);
}

void callbacks_restore(const struct transfer *transfer, CURL *easy)
{
    __typeof__(&curl_easy_setopt) set = REAL(transfer->curl, curl_easy_setopt);
    set(easy, CURLOPT_SOCKOPTFUNCTION, transfer->shadow.sockopt);
    set(easy, CURLOPT_SOCKOPTDATA, transfer->shadow.sockopt_data);
    set(easy, CURLOPT_PREREQFUNCTION, transfer->shadow.prereq);
    set(easy, CURLOPT_PREREQDATA, transfer->shadow.prereq_data);
}

bool callbacks_intercept(struct transfer *transfer, CURLoption option, union option_value value)
{
    struct shadow *shadow = &transfer->shadow;
    switch (option) {
    case CURLOPT_SOCKOPTFUNCTION:
        shadow->sockopt = (curl_sockopt_callback)value.function;
        return true;
    case CURLOPT_SOCKOPTDATA:
        shadow->sockopt_data = value.pointer;
        return true;
    case CURLOPT_PREREQFUNCTION:
        shadow->prereq = (curl_prereq_callback)value.function;
        return transfer->sees_sends;
    case CURLOPT_PREREQDATA:
        shadow->prereq_data = value.pointer;
        return transfer->sees_sends;
    default:
        return false;
    }
}
