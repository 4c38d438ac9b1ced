#include "carrier.h"

#include "../../host/host.h"
#include "sys.h"

#include <string.h>

enum { HANDSHAKE_RECORD = 22, MESSAGE_TYPE_AT = 5, CLIENT_HELLO = 1, RANDOM_AT = 11 };

/* Enough of each descriptor's hello to rule nearly all of them out without locking them. */
static _Atomic uint16_t hello_tags[DESCRIPTORS_MAX];
static _Atomic int highest_fd;

void carrier_note_hello(struct connection *connection, const struct iovec *piece)
{
    struct watcher *carrier = &connection->watcher;
    const char *bytes = piece->iov_base;
    if (!bytes || piece->iov_len < RANDOM_AT + sizeof carrier->hello ||
        bytes[0] != HANDSHAKE_RECORD || bytes[MESSAGE_TYPE_AT] != CLIENT_HELLO ||
        carrier->stream.opaque)
        return;
    memcpy(&carrier->hello, bytes + RANDOM_AT, sizeof carrier->hello);
    carrier->hello_at = connection->bytes_read;
    STORE(hello_tags[carrier->fd], (uint16_t)carrier->hello);
    int highest = LOAD(highest_fd);
    while (highest < carrier->fd && !CAS(highest_fd, &highest, carrier->fd))
        continue;
}

/* Locked, or NULL. */
static struct connection *open_connection(int fd)
{
    struct connection *connection =
        descriptor_get(fd) >= DESCRIPTOR_DIALLED ? connection_lock(fd) : NULL;
    if (!connection || connection->phase == CONNECTION_OPEN)
        return connection;
    connection_unlock(connection);
    return NULL;
}

static bool board(struct watcher *rider, int fd, uint64_t hello)
{
    struct connection *connection = open_connection(fd);
    if (!connection)
        return false;
    struct watcher *carrier = &connection->watcher;
    bool found = carrier->hello == hello && carrier->stream.stopped;
    connection_unlock(connection);
    if (found)
        connection_hand_over(fd, rider);
    if (!found || !open_connection(fd))
        return false;
    rider->ride.fd = fd;
    carrier->rider = rider;
    carrier->stream.opaque = true;
    carrier->stream.stopped = carrier->stream.has_carried = false;
    descriptor_set(fd, DESCRIPTOR_WATCHED);
    connection_unlock(connection);
    return true;
}

bool carrier_board(struct watcher *rider, uint64_t hello)
{
    for (int fd = hello ? LOAD(highest_fd) : -1; fd >= 0; fd--)
        if (LOAD(hello_tags[fd]) == (uint16_t)hello && board(rider, fd, hello))
            return true;
    return false;
}

bool carrier_leave(struct watcher *rider)
{
    if (rider->ride.fd < 0)
        return true;
    struct connection *connection = connection_lock(rider->ride.fd);
    if (!connection)
        return false;
    if (connection->watcher.rider == rider) {
        connection->watcher.rider = NULL;
        connection->watcher.stream.stopped = true;
    }
    connection_unlock(connection);
    return true;
}

/* The kernel counts a FIN as a byte. */
void carrier_catch_up(struct watcher *rider)
{
    if (rider->ride.ending != ENDING_UNSEEN && rider->ride.consumed + 1 >= rider->ride.arrived)
        stream_end(&rider->stream, rider->ride.ending);
}

void carrier_relay_ending(struct stream *stream, enum ending ending)
{
    struct watcher *carrier = watcher_of(stream);
    struct watcher *rider = carrier->rider;
    carrier->rider = NULL;
    if (!rider || !watcher_lock(rider))
        return;
    /* Otherwise it is being closed, perhaps only by a vfork child, or it was closed unseen. */
    bool by_peer = ending >= ENDING_CLOSED;
    bool awaited = stream_awaits_reply(&rider->stream);
    if (by_peer ? awaited || stream_is_mid_reply(&rider->stream)
                : awaited && syscall(SYS_getpid) == host.pid) {
        rider->ride.ending = by_peer ? ending : ENDING_ABANDONED;
        rider->ride.arrived = excess(socket_bytes_received(carrier->fd), carrier->hello_at);
        carrier_catch_up(rider);
    }
    watcher_unlock(rider);
}

/* A write to a socket that is merely shut down raises SIGPIPE, and SSL_shutdown() writes. */
bool carrier_break(const struct watcher *rider)
{
    int fd = rider->fd >= 0 ? rider->fd : rider->ride.fd;
    struct connection *connection = open_connection(fd);
    if (!connection)
        return false;
    struct watcher *carrier = &connection->watcher;
    bool carries = (rider->fd >= 0 ? rider->inode == socket_inode(fd) : carrier->rider == rider) &&
                   socket_is_to(fd, &connection->peer);
    if (carries) {
        carrier->rider = NULL;
        stream_end(&carrier->stream, ENDING_UNSEEN);
        bool has_part = rider->stream.written > rider->stream.cut;
        carrier->stream.cut = has_part ? 0 : carrier->stream.written;
        carrier->inode = socket_inode(fd);
        descriptor_set(fd, DESCRIPTOR_WATCHED);
        watcher_enforce(carrier);
    }
    connection_unlock(connection);
    return carries;
}
