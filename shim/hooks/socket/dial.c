/* The outcome of a connect(), however the program comes to learn it. */
#include "connection.h"

#include "../../host/thread.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>

/* A connect that is closed sooner than this was cancelled; it did not time out. */
#define GAVE_UP_AFTER_NS (20 * MS_NS)

static void settle(struct connection *connection, struct result result)
{
    connection->phase = CONNECTION_NONE;
    gate_settle(&connection->attempt, &result);
    if (outcome_is_failure(result.outcome))
        fallback_note_failure(&connection->attempt);
}

void connection_succeeded(struct connection *connection)
{
    if (connection->phase != CONNECTION_DIALLING)
        return;
    struct attempt *attempt = &connection->attempt;
    uint64_t short_ns = attempt->policy->short_connection_ns;
    settle(connection, (struct result){.outcome = OUTCOME_SUCCESS, .provisional = true});
    fallback_note_success(attempt);
    thread.connects++;
    connection->phase = CONNECTION_OPEN;
    connection->unproven = true;
    connection->opened_ns = thread.connected_ns;
    connection->short_until_ns = short_ns ? connection->opened_ns + short_ns : 0;
    connection->watcher.prepaid = attempt->verdict.depth > 0;
}

static bool is_short(const struct connection *connection)
{
    return connection->short_until_ns && clock_now_ns() < connection->short_until_ns;
}

/* Where a request was made, the failure is that request's. */
static void end(struct connection *connection, enum ending ending, struct result result)
{
    struct stream *stream = &connection->watcher.stream;
    bool reset_at_once = connection->unproven && outcome_is_failure(result.outcome) &&
                         excess(clock_now_ns(), connection->opened_ns) < PROVEN_AFTER_NS;
    bool failed = reset_at_once || is_short(connection);
    if (!reset_at_once)
        result = (struct result){.outcome = OUTCOME_TRANSIENT,
                                 .error = ERROR_SHORT_CONNECTION,
                                 .error_number = ECONNRESET};
    if (failed && !stream->has_carried && stream->cut == NEVER) {
        gate_take_back(&connection->attempt, &result);
        fallback_note_failure(&connection->attempt);
    }
    connection->unproven = false;
    connection->short_until_ns = 0;
    stream_end(stream, ending);
}

int connection_failed(struct connection *connection, int error)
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
        stream_end(&connection->watcher.stream, ENDING_UNSEEN);
        settle(connection, result);
    } else if (connection->phase == CONNECTION_OPEN) {
        end(connection, ENDING_RESET, result);
    }
    return error;
}

void connection_received(struct connection *connection)
{
    connection_succeeded(connection);
    if (connection->short_until_ns &&
        (connection->watcher.stream.has_carried || !is_short(connection))) {
        connection->short_until_ns = 0;
        connection->unproven = true;
    }
    if (connection->unproven && !connection->short_until_ns)
        core_confirm(&host.core, &connection->attempt, clock_now_ns());
    connection->unproven = false;
}

void connection_peer_closed(struct connection *connection)
{
    connection_succeeded(connection);
    if (connection->phase == CONNECTION_OPEN)
        end(connection, ENDING_CLOSED, (struct result){.outcome = OUTCOME_UNKNOWN});
}

/* A program that dials several addresses at once closes the losers when one has connected. */
static bool timed_out(const struct attempt *attempt)
{
    bool lost_race = thread.connected_port == attempt->subject.place.port &&
                     thread.connected_ns >= attempt->began_ns;
    return !lost_race && excess(clock_now_ns(), attempt->began_ns) >= GAVE_UP_AFTER_NS;
}

/* Reading SO_ERROR would clear it, and a fork or a dup may still have the socket. */
static void abandon_dial(struct connection *connection, bool still_open)
{
    int fd = connection->watcher.fd;
    int state = still_open                ? socket_tcp_state(fd)
                : connection->in_progress ? TCP_SYN_SENT
                                          : NOT_TCP;
    if (state == TCP_SYN_SENT)
        settle(connection, classify_errno(timed_out(&connection->attempt) ? ETIMEDOUT : 0));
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

void connection_abandon(struct connection *connection, bool still_open)
{
    struct stream *stream = &connection->watcher.stream;
    if (connection->phase == CONNECTION_REFUSED)
        thread.uncollected = false;
    if (connection->phase == CONNECTION_DIALLING)
        abandon_dial(connection, still_open);
    /* The program has done with it and has seen no reset. */
    if (connection->phase == CONNECTION_OPEN && connection->unproven &&
        connection->watcher.stream.written)
        core_confirm(&host.core, &connection->attempt, clock_now_ns());
    bool unanswered = stream_awaits_reply(stream) && (!still_open || went_unanswered(connection));
    stream_end(stream, unanswered ? ENDING_ABANDONED : ENDING_UNSEEN);
    connection->phase = CONNECTION_NONE;
}

void connection_let_go(struct connection *connection)
{
    if (connection->phase == CONNECTION_DIALLING &&
        socket_tcp_state(connection->watcher.fd) == TCP_SYN_SENT)
        settle(connection, (struct result){.outcome = OUTCOME_UNKNOWN});
    stream_end(&connection->watcher.stream, ENDING_UNSEEN);
    if (connection->phase != CONNECTION_REFUSED)
        connection_abandon(connection, true);
}
