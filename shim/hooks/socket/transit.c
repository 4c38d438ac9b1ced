/* One read or write on a watched descriptor. */
#include "carrier.h"

#include "../../host/next.h"
#include "../../host/thread.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>

/* Locks the transit's connection, unless the descriptor is no longer the socket that was refused.
 */
static struct connection *enter(struct transit *transit)
{
    if (!descriptor_is_watched(transit->fd) || !transit->pieces || transit->count > IOV_MAX)
        return NULL;
    struct connection *connection = connection_lock(transit->fd);
    if (!connection)
        return NULL;
    if (UNLIKELY(stream_is_cut(&connection->watcher.stream)) &&
        !watcher_has_its_socket(&connection->watcher, transit->fd))
        connection_abandon(connection, false);
    if (connection->phase == CONNECTION_NONE) {
        connection_unlock(connection);
        return NULL;
    }
    transit->generation = connection->watcher.generation;
    return connection;
}

/* Locks it again after the real call, unless another thread has closed it meanwhile. */
static struct connection *re_enter(const struct transit *transit)
{
    struct connection *connection = transit->generation ? connection_lock(transit->fd) : NULL;
    if (!connection || (connection->watcher.generation == transit->generation &&
                        connection->phase != CONNECTION_NONE))
        return connection;
    watcher_unlock(&connection->watcher);
    return NULL;
}

/* Nothing may be locked. */
static ssize_t broken(void)
{
    next_cancellation_point();
    errno = ECONNRESET;
    return -1;
}

static bool passes_unless(bool is_broken, struct transit *transit)
{
    if (UNLIKELY(is_broken))
        transit->result = broken();
    return !is_broken;
}

/* Requests that were pipelined before a refused one still go, as a short write. */
COLD static ssize_t write_before_cut(struct transit *transit, size_t allowed)
{
    ssize_t total = 0;
    for (size_t i = 0; i < transit->count && allowed; i++) {
        size_t size = min_u64(transit->pieces[i].iov_len, allowed);
        ssize_t sent = NEXT(send)(transit->fd, transit->pieces[i].iov_base, size, transit->flags);
        if (sent < 0)
            return transit_after_write(transit, total ? total : sent);
        total += sent;
        allowed = (size_t)sent < size ? 0 : allowed - size;
    }
    return transit_after_write(transit, total);
}

APART FLAT bool transit_before_write(struct transit *transit)
{
    struct connection *connection = enter(transit);
    if (!connection)
        return passes_unless(connection_is_broken(transit->fd), transit);
    struct watcher *watcher = &connection->watcher;
    if (transit->flags & MSG_OOB)
        stream_stop(&watcher->stream);
    /* Some programs learn that they are connected by writing. That comes first, as it has paid. */
    if (UNLIKELY(connection->phase == CONNECTION_DIALLING) && connection->attempt.verdict.depth)
        watcher->prepaid = true;
    if (transit->count)
        carrier_note_hello(connection, transit->pieces);
    size_t allowed =
        watcher_offer(watcher, transit->pieces, transit->count, transit->flags & MSG_DONTWAIT);
    if (UNLIKELY(allowed == OFFER_GONE))
        return passes_unless(true, transit);
    watcher_enforce(watcher);
    connection_unlock(connection);
    if (LIKELY(allowed == OFFER_ALL))
        return true;
    transit->result = allowed ? write_before_cut(transit, allowed) : broken();
    return false;
}

APART FLAT ssize_t transit_after_write(struct transit *transit, ssize_t result)
{
    struct connection *connection = re_enter(transit);
    if (!connection)
        return result;
    struct watcher *watcher = &connection->watcher;
    if (result > 0) {
        stream_wrote(&watcher->stream, (size_t)result);
        connection_succeeded(connection);
        watcher->prepaid &= !watcher->stream.has_carried;
    } else if (result < 0) {
        errno = connection_failed(connection, errno);
    }
    connection_unlock(connection);
    return result;
}

APART FLAT bool transit_before_read(struct transit *transit)
{
    if (transit->flags & (MSG_OOB | MSG_ERRQUEUE))
        return true;
    struct connection *connection = enter(transit);
    if (!connection)
        return passes_unless(connection_is_broken(transit->fd), transit);
    bool is_broken = watcher_enforce(&connection->watcher);
    connection_unlock(connection);
    return passes_unless(is_broken, transit);
}

static void note_bytes(struct connection *connection, const struct transit *transit, size_t length)
{
    struct stream *stream = &connection->watcher.stream;
    connection_received(connection);
    if (transit->flags & MSG_PEEK)
        return;
    if (transit->flags & MSG_TRUNC) /* they were discarded, not copied */
        stream_stop(stream);
    connection->bytes_read += length;
    for (size_t i = 0; i < transit->count && length; i++) {
        size_t size = min_u64(transit->pieces[i].iov_len, length);
        stream_received(stream, transit->pieces[i].iov_base, size);
        length -= size;
    }
}

static bool asks_for_bytes(const struct transit *transit)
{
    for (size_t i = 0; i < transit->count; i++)
        if (transit->pieces[i].iov_len)
            return true;
    return false;
}

APART FLAT ssize_t transit_after_read(struct transit *transit, ssize_t result)
{
    thread_note_read(transit->fd, result);
    struct connection *connection = re_enter(transit);
    if (!connection)
        return result <= 0 && transit->generation && connection_is_broken(transit->fd) ? broken()
                                                                                       : result;
    bool shut = connection->watcher.shut; /* by another thread, while this one waited */
    if (result > 0)
        note_bytes(connection, transit, (size_t)result);
    else if (!shut && result < 0)
        errno = connection_failed(connection, errno);
    else if (!shut && asks_for_bytes(transit))
        connection_peer_closed(connection);
    watcher_enforce(&connection->watcher);
    connection_unlock(connection);
    return shut && result <= 0 ? broken() : result;
}
