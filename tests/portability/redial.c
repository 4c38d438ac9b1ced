/* redial PORT ATTEMPTS: connects to a loopback port in a loop, sends one HTTP request on each
 * connection, and prints how each attempt ended. It needs nothing but a C library. */
#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char request[] = "GET /orders HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n";

static void attempt(int fd, const struct sockaddr_in *peer)
{
    if (connect(fd, (const struct sockaddr *)peer, sizeof *peer) != 0) {
        puts(errno == ECONNREFUSED ? "refused" : strerror(errno));
        return;
    }
    char reply[1024] = "";
    size_t length = 0;
    ssize_t count = send(fd, request, strlen(request), MSG_NOSIGNAL);
    while (count > 0 && !strstr(reply, "\r\n\r\n")) {
        count = read(fd, reply + length, sizeof reply - 1 - length);
        length += count > 0 ? (size_t)count : 0;
    }
    printf("%.3s\n", count > 0 ? reply + strlen("HTTP/1.1 ") : "cut");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: redial PORT ATTEMPTS");
    struct sockaddr_in peer = {.sin_family = AF_INET,
                               .sin_port = htons((uint16_t)strtol(argv[1], NULL, 10)),
                               .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        if (fd < 0)
            err(2, "socket");
        attempt(fd, &peer);
        close(fd);
    }
    return 0;
}
