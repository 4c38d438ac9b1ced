/* The outcome of a connect(), however the program comes to learn it. */
#include "connection.h"

#include "../../host/thread.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>

static void settle(struct connection *connection, struct result result)
{
    connection->phase = CONNECTION_NONE;
    gate_settle(&connection->attempt, &result);
    if (outcome_is_failure(result.outcome))
        fallback_note_failure(&connection->attempt);
}

APART FLAT static void open_connection(struct connection *connection)
{
    struct attempt *attempt = &connection->attempt;
    connection->opened_ns = clock_now_ns();
    gate_settle_at(attempt, &(struct result){.outcome = OUTCOME_SUCCESS, .provisional = true},
                   connection->opened_ns);
    fallback_note_success(attempt, connection->opened_ns);
    thread.connects++;
    connection->phase = CONNECTION_OPEN;
    connection->unheard = true;
    connection->may_be_short = attempt->policy->short_connection_ns;
    connection->watcher.prepaid = attempt->verdict.depth > 0;
}

void connection_succeeded(struct connection *connection)
{
    if (connection->phase == CONNECTION_DIALLING)
        open_connection(connection);
}

/* What it would mean if the peer ended it now, with `error` or with 0. */
COLD static struct result ending_now(const struct connection *connection, int error)
{
    struct connection_end end = {.lasted_ns = excess(clock_now_ns(), connection->opened_ns),
                                 .error_number = connection->unheard ? error : 0,
                                 .may_be_short = connection->may_be_short};
    return classify_connection_end(connection->attempt.policy, end);
}

/* Where a request was made, the failure is that request's. */
APART static void end(struct connection *connection, int error)
{
    struct stream *stream = &connection->watcher.stream;
    struct result result = {.outcome = OUTCOME_UNKNOWN};
    if (!stream->has_carried && !stream_is_cut(stream))
        result = ending_now(connection, error);
    if (outcome_is_failure(result.outcome)) {
        gate_take_back(&connection->attempt, &result);
        fallback_note_failure(&connection->attempt);
    }
    connection->unheard = false;
    connection->may_be_short = false;
    stream_end(stream, error ? ENDING_RESET : ENDING_CLOSED);
}

APART int connection_failed(struct connection *connection, int error)
{
    struct result result = classify_errno(error);
    if (connection->phase == CONNECTION_REFUSED && error == ECONNREFUSED) {
        connection->phase = CONNECTION_NONE;
        thread.uncollected = false;
        return connection->attempt.verdict.repeats_errno;
    }
    if (!outcome_is_failure(result.outcome))
        return error;
    if (connection->phase == CONNECTION_DIALLING) {
        stream_stop(&connection->watcher.stream);
        settle(connection, result);
    } else if (connection->phase == CONNECTION_OPEN) {
        end(connection, error);
    }
    return error;
}

void connection_received(struct connection *connection)
{
    connection_succeeded(connection);
    bool proven = connection->unheard;
    if (UNLIKELY(connection->may_be_short)) {
        proven = connection->watcher.stream.has_carried ||
                 !outcome_is_failure(ending_now(connection, 0).outcome);
        connection->may_be_short = !proven;
    }
    if (proven)
        gate_confirm(&connection->attempt);
    connection->unheard = false;
}

void connection_peer_closed(struct connection *connection)
{
    connection_succeeded(connection);
    if (connection->phase == CONNECTION_OPEN)
        end(connection, 0);
}

/* A program that dials several addresses at once closes the losers when one has connected. */
static struct result given_up(const struct attempt *attempt)
{
    bool lost_race = thread.connected_port == attempt->subject.place.port &&
                     thread.connected_ns >= attempt->began_ns;
    return classify_unfinished_connect(lost_race ? 0 : excess(clock_now_ns(), attempt->began_ns));
}

/* Reading SO_ERROR would clear it, and a fork or a dup may still have the socket. */
static void abandon_dial(struct connection *connection, bool still_open)
{
    int fd = connection->watcher.fd;
    int state = still_open                ? socket_tcp_state(fd)
                : connection->in_progress ? TCP_SYN_SENT
                                          : NOT_TCP;
    if (state == TCP_SYN_SENT)
        settle(connection, given_up(&connection->attempt));
    else if (state == TCP_CLOSE || state == NOT_TCP)
        settle(
            connection,
            classify_errno(state == TCP_CLOSE && socket_has_event(fd, POLLERR) ? ECONNREFUSED : 0));
    else
        connection_succeeded(connection);
}

/* A reply may have been read by a way that has no hook, such as stdio. The kernel counts a FIN as a
 * byte. */
static bool went_unanswered(const struct connection *connection)
{
    int fd = connection->watcher.fd;
    return socket_tcp_state(fd) != NOT_TCP &&
           socket_bytes_received(fd) <= connection->bytes_read + 1;
}

APART void connection_abandon(struct connection *connection, bool still_open)
{
    struct stream *stream = &connection->watcher.stream;
    if (connection->phase == CONNECTION_REFUSED)
        thread.uncollected = false;
    if (connection->phase == CONNECTION_DIALLING)
        abandon_dial(connection, still_open);
    /* The program has done with it and has seen no reset. */
    if (connection->phase == CONNECTION_OPEN && connection->unheard &&
        connection->watcher.stream.written)
        gate_confirm(&connection->attempt);
    bool unanswered = stream_awaits_reply(stream) && (!still_open || went_unanswered(connection));
    stream_end(stream, unanswered ? ENDING_ABANDONED : ENDING_UNSEEN);
    connection->phase = CONNECTION_NONE;
}

void connection_let_go(struct connection *connection)
{
    if (connection->phase == CONNECTION_DIALLING &&
        socket_tcp_state(connection->watcher.fd) == TCP_SYN_SENT)
        settle(connection, (struct result){.outcome = OUTCOME_UNKNOWN});
    stream_stop(&connection->watcher.stream);
    if (connection->phase != CONNECTION_REFUSED)
        connection_abandon(connection, true);
}
