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
    struct carrier *carrier = &connection->carrier;
    const char *bytes = piece->iov_base;
    if (!bytes || piece->iov_len < RANDOM_AT + sizeof carrier->hello ||
        LIKELY(bytes[0] != HANDSHAKE_RECORD) || bytes[MESSAGE_TYPE_AT] != CLIENT_HELLO ||
        connection->watcher.stream.following != FOLLOWING_HTTP)
        return;
    int fd = connection->watcher.fd;
    memcpy(&carrier->hello, bytes + RANDOM_AT, sizeof carrier->hello);
    carrier->hello_at = connection->bytes_read;
    STORE(hello_tags[fd], (uint16_t)carrier->hello);
    int highest = LOAD(highest_fd);
    while (highest < fd && !CAS(highest_fd, &highest, fd))
        continue;
}

/* Locked, or NULL. */
static struct connection *dialled_connection(int fd)
{
    return descriptor_get(fd) >= DESCRIPTOR_DIALLED ? connection_lock(fd) : NULL;
}

/* The kernel counts a FIN as a byte. */
void rider_catch_up(struct rider *rider, uint64_t consumed)
{
    rider->consumed = consumed;
    if (rider->ending != ENDING_UNSEEN && consumed + 1 >= rider->arrived)
        stream_end(&rider->watcher.stream, rider->ending);
}

static void relay_ending(struct stream *stream, enum ending ending)
{
    struct connection *connection = CONTAINER_OF(stream, struct connection, watcher.stream);
    struct rider *rider = connection->carrier.rider;
    connection->carrier.rider = NULL;
    if (!rider || !watcher_lock(&rider->watcher))
        return;
    /* Otherwise it is being closed, perhaps only by a vfork child, or it was closed unseen. */
    bool by_peer = is_by_peer(ending);
    bool awaited = stream_awaits_reply(&rider->watcher.stream);
    if (by_peer ? awaited || stream_is_mid_reply(&rider->watcher.stream)
                : awaited && syscall(SYS_getpid) == host.pid) {
        rider->ending = by_peer ? ending : ENDING_ABANDONED;
        /* What a program leaves unread, such as an alert, never reaches its session. */
        int fd = connection->watcher.fd;
        uint64_t lost = by_peer ? 0 : socket_bytes_unread(fd);
        rider->arrived = excess(socket_bytes_received(fd), connection->carrier.hello_at + lost);
        rider_catch_up(rider, rider->consumed);
    }
    watcher_unlock(&rider->watcher);
}

/* The session takes over the connection's route, and the retry that its connect() paid for. */
static void hand_over(struct connection *connection, struct rider *rider)
{
    struct watcher *plain = &connection->watcher;
    watcher_open(&rider->watcher, rider->watcher.fd, NULL, plain->stream.route, NULL);
    if (stream_is_stopped(&plain->stream)) {
        rider->watcher.prepaid = plain->prepaid;
        plain->prepaid = false;
    }
    connection->may_be_short = false; /* its requests have outcomes of their own */
}

static bool board(struct rider *rider, int fd, uint64_t hello)
{
    struct connection *connection = dialled_connection(fd);
    if (!connection)
        return false;
    struct stream *stream = &connection->watcher.stream;
    bool found = connection->phase == CONNECTION_OPEN && connection->carrier.hello == hello &&
                 stream_is_stopped(stream);
    if (found) {
        hand_over(connection, rider);
        rider->carrier_fd = fd;
        connection->carrier.rider = rider;
        stream_carry_tls(stream, relay_ending);
        descriptor_set(fd, DESCRIPTOR_WATCHED);
    }
    connection_unlock(connection);
    return found;
}

void rider_open(struct rider *rider, int fd, uint64_t hello)
{
    rider->carrier_fd = -1;
    rider->ending = ENDING_UNSEEN;
    rider->consumed = 0;
    watcher_open(&rider->watcher, fd, NULL, 0, NULL);
    struct connection *connection = fd >= 0 ? dialled_connection(fd) : NULL;
    if (connection) {
        hand_over(connection, rider);
        connection_unlock(connection);
    }
    for (int each = fd < 0 && hello ? LOAD(highest_fd) : -1; each >= 0; each--)
        if (LOAD(hello_tags[each]) == (uint16_t)hello && board(rider, each, hello))
            return;
}

bool rider_leave(struct rider *rider)
{
    if (rider->carrier_fd < 0)
        return true;
    struct connection *connection = connection_lock(rider->carrier_fd);
    if (!connection)
        return false;
    if (connection->carrier.rider == rider) {
        connection->carrier.rider = NULL;
        stream_stop(&connection->watcher.stream);
    }
    connection_unlock(connection);
    return true;
}

/* A write to a socket that is merely shut down raises SIGPIPE, and SSL_shutdown() writes. */
COLD bool rider_break_carrier(const struct rider *rider)
{
    const struct watcher *inside = &rider->watcher;
    int fd = inside->fd >= 0 ? inside->fd : rider->carrier_fd;
    struct connection *connection = dialled_connection(fd);
    if (!connection)
        return false;
    bool carries = connection->phase == CONNECTION_OPEN &&
                   (inside->fd >= 0 ? watcher_has_its_socket(inside, fd)
                                    : connection->carrier.rider == rider) &&
                   socket_is_to(fd, &connection->peer);
    if (carries) {
        connection->carrier.rider = NULL;
        stream_cut_with(&connection->watcher.stream, &inside->stream);
        STORE(connection->watcher.inode, socket_inode(fd));
        watcher_enforce(&connection->watcher);
    }
    connection_unlock(connection);
    return carries;
}
