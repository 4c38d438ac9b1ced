/* The hooks for reading. An unwatched descriptor costs a look at its mark and a jump. */
#include "connection.h"

#include "../../host/next.h"
#include "../../host/thread.h"

#include <sys/socket.h>
#include <unistd.h>

SLOW_PATH static ssize_t watched_read(int fd, void *bytes, size_t size)
{
    struct transit transit = {.fd = fd, .pieces = &(struct iovec){bytes, size}, .count = 1};
    return transit_before_read(&transit) ? transit_after_read(&transit, NEXT(read)(fd, bytes, size))
                                         : transit.result;
}

EXPORT ssize_t read(int fd, void *bytes, size_t size)
{
    thread_note_read(fd);
    return descriptor_is_watched(fd) ? watched_read(fd, bytes, size) : NEXT(read)(fd, bytes, size);
}

SLOW_PATH static ssize_t watched_recv(int fd, void *bytes, size_t size, int flags)
{
    struct transit transit = {
        .fd = fd, .pieces = &(struct iovec){bytes, size}, .count = 1, .flags = flags};
    return transit_before_read(&transit)
               ? transit_after_read(&transit, NEXT(recv)(fd, bytes, size, flags))
               : transit.result;
}

EXPORT ssize_t recv(int fd, void *bytes, size_t size, int flags)
{
    thread_note_read(fd);
    return descriptor_is_watched(fd) ? watched_recv(fd, bytes, size, flags)
                                     : NEXT(recv)(fd, bytes, size, flags);
}

SLOW_PATH static ssize_t watched_recvfrom(int fd, void *bytes, size_t size, int flags,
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
    thread_note_read(fd);
    return descriptor_is_watched(fd) ? watched_recvfrom(fd, bytes, size, flags, from, length)
                                     : NEXT(recvfrom)(fd, bytes, size, flags, from, length);
}

SLOW_PATH static ssize_t watched_readv(int fd, const struct iovec *pieces, int count)
{
    struct transit transit = {.fd = fd, .pieces = pieces, .count = (size_t)count};
    return transit_before_read(&transit)
               ? transit_after_read(&transit, NEXT(readv)(fd, pieces, count))
               : transit.result;
}

EXPORT ssize_t readv(int fd, const struct iovec *pieces, int count)
{
    thread_note_read(fd);
    return descriptor_is_watched(fd) ? watched_readv(fd, pieces, count)
                                     : NEXT(readv)(fd, pieces, count);
}

SLOW_PATH static ssize_t watched_recvmsg(int fd, struct msghdr *message, int flags)
{
    struct transit transit = {.fd = fd,
                              .pieces = message ? message->msg_iov : NULL,
                              .count = message ? message->msg_iovlen : 0,
                              .flags = flags};
    return transit_before_read(&transit)
               ? transit_after_read(&transit, NEXT(recvmsg)(fd, message, flags))
               : transit.result;
}

EXPORT ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    thread_note_read(fd);
    return descriptor_is_watched(fd) ? watched_recvmsg(fd, message, flags)
                                     : NEXT(recvmsg)(fd, message, flags);
}

/* A fortified program calls these instead. An overflow is libc's to report. */
ssize_t __read_chk(int fd, void *bytes, size_t size, size_t room);
ssize_t __recv_chk(int fd, void *bytes, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *bytes, size_t size, size_t room, int flags,
                       struct sockaddr *from, socklen_t *length);

EXPORT ssize_t __read_chk(int fd, void *bytes, size_t size, size_t room)
{
    return size <= room ? read(fd, bytes, size) : NEXT(__read_chk)(fd, bytes, size, room);
}

EXPORT ssize_t __recv_chk(int fd, void *bytes, size_t size, size_t room, int flags)
{
    return size <= room ? recv(fd, bytes, size, flags)
                        : NEXT(__recv_chk)(fd, bytes, size, room, flags);
}

EXPORT ssize_t __recvfrom_chk(int fd, void *bytes, size_t size, size_t room, int flags,
                              struct sockaddr *from, socklen_t *length)
{
    return size <= room ? recvfrom(fd, bytes, size, flags, from, length)
                        : NEXT(__recvfrom_chk)(fd, bytes, size, room, flags, from, length);
}
