/* The hooks for a socket's beginning and end, and for asking how its connect() went. */
#include "connection.h"

#include "../../host/host.h"
#include "../../host/next.h"
#include "sys.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

/* The last connection on this descriptor was closed unseen, as node closes all of them. */
APART static void bury(int fd)
{
    struct connection *connection = connection_lock(fd);
    if (!connection)
        return;
    connection_abandon(connection, false);
    connection_unlock(connection);
}

EXPORT int socket(int domain, int type, int protocol)
{
    int fd = NEXT(socket)(domain, type, protocol);
    bool tcp = (domain == AF_INET || domain == AF_INET6) &&
               (type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM &&
               (!protocol || protocol == IPPROTO_TCP);
    if (descriptor_is_watched(fd))
        bury(fd);
    descriptor_set(fd, tcp ? DESCRIPTOR_NEW : DESCRIPTOR_IGNORED);
    return fd;
}

/* A vfork child closes its copies of the descriptors in its parent's memory. Telling it from the
 * parent takes a system call, which is spent only if an attempt is under way. An idle HTTP stream
 * is simply left: it stops at the first byte that is not HTTP, and checks before it refuses. */
APART FLAT static void closing(int fd)
{
    struct connection *connection = connection_lock(fd);
    if (!connection)
        return;
    const struct stream *stream = &connection->watcher.stream;
    bool under_way = connection->phase != CONNECTION_OPEN || stream_awaits_reply(stream) ||
                     stream_is_cut(stream);
    bool idle_http = !stream_is_stopped(stream) && stream->has_carried && !stream->count;
    if (under_way ? syscall(SYS_getpid) == host.pid : !idle_http)
        connection_abandon(connection, true);
    connection_unlock(connection);
}

EXPORT int close(int fd)
{
    enum mark mark = descriptor_get(fd);
    if (mark >= DESCRIPTOR_WATCHED)
        closing(fd);
    else if (mark != DESCRIPTOR_UNKNOWN)
        descriptor_set(fd, DESCRIPTOR_UNKNOWN);
    return NEXT(close)(fd);
}

/* stdio reads, writes and closes without passing the hooks, so silence would look like a time-out.
 */
EXPORT FILE *fdopen(int fd, const char *mode)
{
    struct connection *connection = connection_lock_if_watched(fd);
    if (connection) {
        connection_let_go(connection);
        connection_unlock(connection);
    }
    return NEXT(fdopen)(fd, mode);
}

/* Reading SO_ERROR clears it, so the shim only ever overhears the program doing so. */
EXPORT int getsockopt(int fd, int level, int name, void *value, socklen_t *length)
{
    int result = NEXT(getsockopt)(fd, level, name, value, length);
    int error;
    bool overheard = !result && level == SOL_SOCKET && name == SO_ERROR && *length >= sizeof error;
    struct connection *connection = overheard ? connection_lock_if_watched(fd) : NULL;
    if (!connection)
        return result;
    memcpy(&error, value, sizeof error);
    if (error)
        error = connection_failed(connection, error);
    else
        connection_succeeded(connection);
    memcpy(value, &error, sizeof error);
    connection_unlock(connection);
    return result;
}
