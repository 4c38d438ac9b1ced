/* Questions to the kernel about a socket. A healthy request asks none, unless its socket was made
 * in a way that no hook sees. */
#include "peer.h"

#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>

COLD static long quietly(long number, long fd, long a, long b, long c, long d)
{
    int saved = errno;
    long result = syscall(number, fd, a, b, c, d);
    errno = saved;
    return result;
}

static void get_option(int fd, int level, int name, void *value, socklen_t size)
{
    quietly(SYS_getsockopt, fd, level, name, (long)value, (long)&size);
}

int socket_tcp_state(int fd)
{
    uint8_t info[sizeof(int)] = {NOT_TCP};
    get_option(fd, IPPROTO_TCP, TCP_INFO, info, sizeof info);
    return info[0];
}

bool socket_has_event(int fd, short event)
{
    struct pollfd asked = {.fd = fd, .events = event};
    return quietly(SYS_ppoll, (long)&asked, 1, (long)&(struct timespec){0}, 0, 0) == 1 &&
           asked.revents & event;
}

uint64_t socket_bytes_received(int fd)
{
    enum { BYTES_RECEIVED_AT = 128 }; /* in the kernel's tcp_info; glibc's ends before it */
    uint64_t info[BYTES_RECEIVED_AT / 8 + 1] = {0};
    get_option(fd, IPPROTO_TCP, TCP_INFO, info, sizeof info);
    return info[BYTES_RECEIVED_AT / 8];
}

uint64_t socket_bytes_unread(int fd)
{
    int unread = 0;
    quietly(SYS_ioctl, fd, FIONREAD, (long)&unread, 0, 0);
    return (uint64_t)unread;
}

bool socket_is_tied_to_device(int fd)
{
    char device[IF_NAMESIZE] = "";
    get_option(fd, SOL_SOCKET, SO_BINDTODEVICE, device, sizeof device);
    return device[0] && __builtin_strcmp(device, "lo");
}

uint64_t socket_inode(int fd)
{
    struct stat status = {0};
    quietly(SYS_fstat, fd, (long)&status, 0, 0, 0);
    return S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

bool socket_is_to(int fd, const struct peer *peer)
{
    struct sockaddr_in6 address;
    socklen_t length = sizeof address;
    struct peer actual;
    if (quietly(SYS_getpeername, fd, (long)&address, (long)&length, 0, 0))
        return socket_tcp_state(fd) == TCP_SYN_SENT;
    if (!peer_from(&actual, (struct sockaddr *)&address, length))
        return false;
    /* A connection to the unspecified address goes to this machine. */
    static const uint8_t zeros[4];
    bool unspecified = !__builtin_memcmp(peer->address.s6_addr + 12, zeros, sizeof zeros);
    return unspecified ? actual.port == peer->port : peer_equals(&actual, peer);
}

static uint64_t timeout_ns(int fd, int name)
{
    struct timeval timeout = {0};
    get_option(fd, SOL_SOCKET, name, &timeout, sizeof timeout);
    uint64_t total_ns =
        min_u64((uint64_t)timeout.tv_sec, INT32_MAX) * SECOND_NS + (uint64_t)timeout.tv_usec * 1000;
    return total_ns ? total_ns : NEVER;
}

uint64_t socket_patience_ns(int fd)
{
    if (quietly(SYS_fcntl, fd, F_GETFL, 0, 0, 0) & O_NONBLOCK)
        return 0;
    return min_u64(timeout_ns(fd, SO_SNDTIMEO), timeout_ns(fd, SO_RCVTIMEO));
}

void socket_break(int fd, bool reset)
{
    struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
    if (reset)
        quietly(SYS_connect, fd, (long)&nowhere, sizeof nowhere, 0, 0);
    quietly(SYS_shutdown, fd, SHUT_RDWR, 0, 0, 0);
}
