/* The hooks for reading. An unwatched descriptor costs a look at its mark and a jump. */
#include "connection.h"

#include "../../host/next.h"
#include "../../host/thread.h"

#include <sys/socket.h>
#include <unistd.h>

static bool passes_unseen(int fd)
{
    return !descriptor_is_watched(fd) && !thread_notes_reads();
}

APART static ssize_t watched_read(int fd, void *bytes, size_t size)
{
    struct transit transit = {.fd = fd, .pieces = &(struct iovec){bytes, size}, .count = 1};
    return transit_before_read(&transit) ? transit_after_read(&transit, NEXT(read)(fd, bytes, size))
                                         : transit.result;
}

EXPORT ssize_t read(int fd, void *bytes, size_t size)
{
    __typeof__(&read) next = NEXT_IF_KNOWN(read);
    return next && passes_unseen(fd) ? next(fd, bytes, size) : watched_read(fd, bytes, size);
}

APART static ssize_t watched_recv(int fd, void *bytes, size_t size, int flags)
{
    struct transit transit = {
        .fd = fd, .pieces = &(struct iovec){bytes, size}, .count = 1, .flags = flags};
    return transit_before_read(&transit)
               ? transit_after_read(&transit, NEXT(recv)(fd, bytes, size, flags))
               : transit.result;
}

EXPORT ssize_t recv(int fd, void *bytes, size_t size, int flags)
{
    __typeof__(&recv) next = NEXT_IF_KNOWN(recv);
    return next && passes_unseen(fd) ? next(fd, bytes, size, flags)
                                     : watched_recv(fd, bytes, size, flags);
}

APART static ssize_t watched_recvfrom(int fd, void *bytes, size_t size, int flags,
                                      struct sockaddr *from, socklen_t *length)
{
    struct transit transit = {
        .fd = fd, .pieces = &(struct iovec){bytes, size}, .count = 1, .flags = flags};
    return transit_before_read(&transit)
               ? transit_after_read(&transit, NEXT(recvfrom)(fd, bytes, size, flags, from, length))
               : transit.result;
}

EXPORT ssize_t recvfrom(int fd, void *bytes, size_t size, int flags, struct sockaddr *from,
                        socklen_t *length)
{
    __typeof__(&recvfrom) next = NEXT_IF_KNOWN(recvfrom);
    return next && passes_unseen(fd) ? next(fd, bytes, size, flags, from, length)
                                     : watched_recvfrom(fd, bytes, size, flags, from, length);
}

APART static ssize_t watched_readv(int fd, const struct iovec *pieces, int count)
{
    struct transit transit = {.fd = fd, .pieces = pieces, .count = (size_t)count};
    return transit_before_read(&transit)
               ? transit_after_read(&transit, NEXT(readv)(fd, pieces, count))
               : transit.result;
}

EXPORT ssize_t readv(int fd, const struct iovec *pieces, int count)
{
    __typeof__(&readv) next = NEXT_IF_KNOWN(readv);
    return next && passes_unseen(fd) ? next(fd, pieces, count) : watched_readv(fd, pieces, count);
}

APART static ssize_t watched_recvmsg(int fd, struct msghdr *message, int flags)
{
    bool looks = message && descriptor_is_watched(fd);
    struct transit transit = {.fd = fd,
                              .pieces = looks ? message->msg_iov : NULL,
                              .count = looks ? message->msg_iovlen : 0,
                              .flags = flags};
    return transit_before_read(&transit)
               ? transit_after_read(&transit, NEXT(recvmsg)(fd, message, flags))
               : transit.result;
}

EXPORT ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    __typeof__(&recvmsg) next = NEXT_IF_KNOWN(recvmsg);
    return next && passes_unseen(fd) ? next(fd, message, flags)
                                     : watched_recvmsg(fd, message, flags);
}

/* A fortified program calls these instead. An overflow is libc's to report. */
ssize_t __read_chk(int fd, void *bytes, size_t size, size_t room);
ssize_t __recv_chk(int fd, void *bytes, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *bytes, size_t size, size_t room, int flags,
                       struct sockaddr *from, socklen_t *length);

/* Calling an exported name would cost every program a look-up at load. */
static __typeof__(read) own_read __attribute__((alias("read")));
static __typeof__(recv) own_recv __attribute__((alias("recv")));
static __typeof__(recvfrom) own_recvfrom __attribute__((alias("recvfrom")));

EXPORT ssize_t __read_chk(int fd, void *bytes, size_t size, size_t room)
{
    return size <= room ? own_read(fd, bytes, size) : LATE(__read_chk)(fd, bytes, size, room);
}

EXPORT ssize_t __recv_chk(int fd, void *bytes, size_t size, size_t room, int flags)
{
    return size <= room ? own_recv(fd, bytes, size, flags)
                        : LATE(__recv_chk)(fd, bytes, size, room, flags);
}

EXPORT ssize_t __recvfrom_chk(int fd, void *bytes, size_t size, size_t room, int flags,
                              struct sockaddr *from, socklen_t *length)
{
    return size <= room ? own_recvfrom(fd, bytes, size, flags, from, length)
                        : LATE(__recvfrom_chk)(fd, bytes, size, room, flags, from, length);
}
