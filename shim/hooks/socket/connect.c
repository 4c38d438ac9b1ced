/* The hook for connect(). */
#include "connection.h"

#include "../../host/next.h"
#include "../../host/thread.h"
#include "sys.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

/* Reports what connect() returned, and returns what the program is to see. */
APART FLAT static int learn(int fd, uint32_t generation, int result)
{
    struct connection *connection = connection_lock(fd);
    if (!connection)
        return result;
    bool under_way = result && (errno == EINPROGRESS || errno == EALREADY || errno == EINTR);
    connection->in_progress |= under_way;
    if (connection->watcher.generation == generation && !under_way) {
        if (!result || errno == EISCONN)
            connection_succeeded(connection);
        else
            errno = connection_failed(connection, errno);
        if (connection->phase == CONNECTION_DIALLING) { /* it failed on this machine */
            gate_cancel(&connection->attempt);
            connection->phase = CONNECTION_NONE;
        }
    }
    connection_unlock(connection);
    return result;
}

APART static void aim(struct connection *connection, const struct peer *peer)
{
    struct attempt *attempt = &connection->attempt;
    char address[INET6_ADDRSTRLEN + 12];
    struct text text = text_in(address, sizeof address);
    text_add_peer(&text, peer);
    core_aim(&host.core, attempt, KIND_CONNECT, address, text.length, (uint16_t)peer->port);
    attempt->facts.identity = attempt->destination_key;
    connection->peer = *peer;
}

static void describe(struct connection *connection, int fd, const struct peer *peer)
{
    struct attempt *attempt = &connection->attempt;
    if (!attempt->policy || !peer_equals(peer, &connection->peer))
        aim(connection, peer);
    connection->unheard = false;
    connection->in_progress = false;
    connection->may_be_short = false;
    connection->bytes_read = 0;
    connection->carrier = (struct carrier){0};
    watcher_open(&connection->watcher, fd, &connection->peer, peer_route(peer),
                 &attempt->subject.place);
}

/* Failing at once would keep an event loop from ever turning. A connect to port 0 on this machine
 * goes through the real steps, EINPROGRESS, readiness and an error, and reaches no server. */
static bool fail_later(int fd, const struct sockaddr *address, const struct peer *peer)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    if (address->sa_family == AF_INET)
        return syscall(SYS_connect, fd, &v4, sizeof v4) && errno == EINPROGRESS;
    if (!IN6_IS_ADDR_V4MAPPED(&peer->address) && syscall(SYS_connect, fd, &v6, sizeof v6) &&
        errno == EINPROGRESS)
        return true;
    struct peer mapped;
    peer_from(&mapped, (struct sockaddr *)&v4, sizeof v4);
    v6.sin6_addr = mapped.address;
    return syscall(SYS_connect, fd, &v6, sizeof v6) && errno == EINPROGRESS;
}

static void enter_phase(struct connection *connection, enum connection_phase phase)
{
    connection->phase = phase;
    descriptor_set(connection->watcher.fd, DESCRIPTOR_WATCHED);
}

/* Sets errno for a refusal. */
COLD static enum admission judge(struct connection *connection, int fd,
                                 const struct sockaddr *address)
{
    struct attempt *attempt = &connection->attempt;
    if (socket_tcp_state(fd) != TCP_CLOSE) /* the descriptor is not what its mark says */
        return ADMIT_GOES;
    struct caller caller = {
        .patience_ns = socket_patience_ns(fd), .alone = !thread.transfers, .fd = fd};
    enum admission admission = watcher_judge(&connection->watcher, attempt, caller);
    if (admission == ADMIT_GOES)
        enter_phase(connection, CONNECTION_DIALLING);
    if (admission != ADMIT_REFUSED)
        return admission;

    fallback_note_failure(attempt);
    if (!outcome_is_failure(classify_errno(attempt->verdict.repeats_errno).outcome))
        attempt->verdict.repeats_errno = ECONNREFUSED;
    bool later = !caller.patience_ns && !socket_is_tied_to_device(fd) &&
                 fail_later(fd, address, &connection->peer);
    if (later)
        enter_phase(connection, CONNECTION_REFUSED);
    stream_stop(&connection->watcher.stream);
    thread.uncollected = later;
    errno = later ? EINPROGRESS : attempt->verdict.repeats_errno;
    return admission;
}

/* The generation of the connect that this one polls, or 0 if it is a new one. */
static uint32_t polled_generation(int fd)
{
    struct connection *connection = connection_lock_if_watched(fd);
    if (!connection)
        return 0;
    bool under_way =
        connection->phase == CONNECTION_DIALLING || connection->phase == CONNECTION_REFUSED;
    uint32_t generation = under_way ? connection->watcher.generation : 0;
    connection_unlock(connection);
    return generation;
}

EXPORT FLAT int connect(int fd, const struct sockaddr *address, socklen_t length)
{
    struct peer peer;
    enum mark mark = descriptor_get(fd);
    if (mark == DESCRIPTOR_IGNORED || !peer_from(&peer, address, length) || !host_is_on())
        return NEXT(connect)(fd, address, length);
    uint32_t generation = polled_generation(fd);
    if (generation)
        return learn(fd, generation, NEXT(connect)(fd, address, length));

    bool fresh = mark == DESCRIPTOR_NEW || socket_tcp_state(fd) == TCP_CLOSE;
    struct connection *connection = fresh ? connection_new(fd) : NULL;
    if (!connection)
        return NEXT(connect)(fd, address, length);
    describe(connection, fd, &peer);
    bool off = core_mode(&host.core, &connection->attempt) == MODE_OFF;
    generation = connection->watcher.generation;
    enum admission admission = ADMIT_GOES;
    if (off || gate_begin(&connection->attempt))
        enter_phase(connection, off ? CONNECTION_OPEN : CONNECTION_DIALLING);
    else
        admission = judge(connection, fd, address);
    thread.dialled_fd = fd;
    if (admission == ADMIT_GONE)
        errno = ECONNABORTED;
    else
        connection_unlock(connection);
    if (admission == ADMIT_GOES)
        return learn(fd, generation, NEXT(connect)(fd, address, length));
    next_cancellation_point();
    return -1;
}
