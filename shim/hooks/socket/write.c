/* The hooks for writing. An unwatched descriptor costs a look at its mark and a jump. */
#include "connection.h"

#include "../../host/host.h"
#include "../../host/next.h"

#include <sys/socket.h>
#include <unistd.h>

APART static ssize_t watched_write(int fd, const void *bytes, size_t size)
{
    struct transit transit = {.fd = fd, .pieces = &(struct iovec){(void *)bytes, size}, .count = 1};
    return transit_before_write(&transit)
               ? transit_after_write(&transit, NEXT(write)(fd, bytes, size))
               : transit.result;
}

EXPORT ssize_t write(int fd, const void *bytes, size_t size)
{
    __typeof__(&write) next = NEXT_IF_KNOWN(write);
    return next && !descriptor_is_watched(fd) ? next(fd, bytes, size)
                                              : watched_write(fd, bytes, size);
}

APART static ssize_t watched_send(int fd, const void *bytes, size_t size, int flags)
{
    struct transit transit = {
        .fd = fd, .pieces = &(struct iovec){(void *)bytes, size}, .count = 1, .flags = flags};
    return transit_before_write(&transit)
               ? transit_after_write(&transit, NEXT(send)(fd, bytes, size, flags))
               : transit.result;
}

EXPORT ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    __typeof__(&send) next = NEXT_IF_KNOWN(send);
    return next && !descriptor_is_watched(fd) ? next(fd, bytes, size, flags)
                                              : watched_send(fd, bytes, size, flags);
}

APART static ssize_t watched_sendto(int fd, const void *bytes, size_t size, int flags,
                                    const struct sockaddr *to, socklen_t length)
{
    struct transit transit = {
        .fd = fd, .pieces = &(struct iovec){(void *)bytes, size}, .count = 1, .flags = flags};
    return transit_before_write(&transit)
               ? transit_after_write(&transit, NEXT(sendto)(fd, bytes, size, flags, to, length))
               : transit.result;
}

EXPORT ssize_t sendto(int fd, const void *bytes, size_t size, int flags, const struct sockaddr *to,
                      socklen_t length)
{
    __typeof__(&sendto) next = NEXT_IF_KNOWN(sendto);
    return next && !descriptor_is_watched(fd) ? next(fd, bytes, size, flags, to, length)
                                              : watched_sendto(fd, bytes, size, flags, to, length);
}

APART static ssize_t watched_writev(int fd, const struct iovec *pieces, int count)
{
    struct transit transit = {.fd = fd, .pieces = pieces, .count = (size_t)count};
    return transit_before_write(&transit)
               ? transit_after_write(&transit, NEXT(writev)(fd, pieces, count))
               : transit.result;
}

EXPORT ssize_t writev(int fd, const struct iovec *pieces, int count)
{
    __typeof__(&writev) next = NEXT_IF_KNOWN(writev);
    return next && !descriptor_is_watched(fd) ? next(fd, pieces, count)
                                              : watched_writev(fd, pieces, count);
}

APART static ssize_t watched_sendmsg(int fd, const struct msghdr *message, int flags)
{
    struct transit transit = {.fd = fd,
                              .pieces = message ? message->msg_iov : NULL,
                              .count = message ? message->msg_iovlen : 0,
                              .flags = flags};
    return transit_before_write(&transit)
               ? transit_after_write(&transit, NEXT(sendmsg)(fd, message, flags))
               : transit.result;
}

EXPORT ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    __typeof__(&sendmsg) next = NEXT_IF_KNOWN(sendmsg);
    return next && !descriptor_is_watched(fd) ? next(fd, message, flags)
                                              : watched_sendmsg(fd, message, flags);
}
