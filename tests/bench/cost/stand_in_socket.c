/* Socket calls that never enter the kernel. Each request gets a reply shaped like nginx's, with
 * STAND_IN_BODY bytes of body that are never copied. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static char head[256];
static size_t head_size, body_size;
static _Thread_local size_t unread;
static _Thread_local int own_fd;

__attribute__((constructor)) static void compose_head(void)
{
    const char *size = getenv("STAND_IN_BODY");
    body_size = size ? strtoul(size, NULL, 10) : 2;
    head_size = (size_t)snprintf(head, sizeof head,
                                 "HTTP/1.1 200 OK\r\nServer: nginx/1.22.1\r\n"
                                 "Date: Thu, 01 Jan 2026 00:00:00 GMT\r\n"
                                 "Content-Type: text/plain\r\nContent-Length: %zu\r\n"
                                 "Connection: keep-alive\r\n\r\n",
                                 body_size);
}

int socket(int domain, int type, int protocol)
{
    if (!own_fd)
        own_fd = (int)syscall(SYS_socket, domain, type, protocol);
    return own_fd;
}

int close(int fd)
{
    return own_fd && fd == own_fd ? 0 : (int)syscall(SYS_close, fd);
}

int setsockopt(int fd, int level, int name, const void *value, socklen_t size)
{
    (void)fd, (void)level, (void)name, (void)value, (void)size;
    return 0;
}

int connect(int fd, const struct sockaddr *address, socklen_t length)
{
    (void)fd, (void)address, (void)length;
    return 0;
}

ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    (void)fd, (void)bytes, (void)flags;
    unread = head_size + body_size;
    return (ssize_t)size;
}

ssize_t recv(int fd, void *bytes, size_t size, int flags)
{
    (void)fd, (void)flags;
    if (unread > body_size)
        memcpy(bytes, head, head_size);
    size = size < unread ? size : unread;
    unread -= size;
    return (ssize_t)size;
}
