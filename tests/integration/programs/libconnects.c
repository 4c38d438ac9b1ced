/* Preloaded after the shim: appends the port of each connect() that gets past it to
 * $CONNECTS_FILE. A dead port has no server to do the counting. */
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Raw system calls, so that the shim's hooks see none of this. */
static void note(const char *path, unsigned port)
{
    char line[8];
    int length = snprintf(line, sizeof line, "%u\n", port);
    long file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        abort();
    syscall(SYS_write, file, line, length);
    syscall(SYS_close, file);
}

int connect(int fd, __CONST_SOCKADDR_ARG peer, socklen_t length)
{
    const struct sockaddr_in *address = peer.__sockaddr_in__; /* IPv6 has its port there too */
    const char *path = getenv("CONNECTS_FILE");
    if (path && address && (address->sin_family == AF_INET || address->sin_family == AF_INET6))
        note(path, ntohs(address->sin_port));
    return (int)syscall(SYS_connect, fd, address, length);
}
