/* A loopback HTTP server for more requests than the scripted one can take. It prints its port, and
 * then the target of each request under /storm. Targets under /ok get 200, and all others 503.
 * The port is also held, with no listener, on 127.1.0.1, so that it can serve as a dead one.
 * A request must arrive in one piece. */
#include <err.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static void serve(int fd)
{
    static const char replies[][40] = {"HTTP/1.1 503 NO\r\nContent-Length: 0\r\n\r\n",
                                       "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"};
    char request[1024];
    ssize_t length = read(fd, request, sizeof request - 1);
    if (length <= 0) {
        close(fd);
        return;
    }
    request[length] = '\0';
    const char *target = request + strcspn(request, "/");
    if (!strncmp(target, "/storm", strlen("/storm")))
        dprintf(STDOUT_FILENO, "%.*s\n", (int)strcspn(target, " "), target);
    const char *reply = replies[!strncmp(target, "/ok", strlen("/ok"))];
    send(fd, reply, strlen(reply), MSG_NOSIGNAL);
}

static void watch(int poller, int fd)
{
    epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN, .data.fd = fd});
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (bind(listener, (struct sockaddr *)&address, length) || listen(listener, SOMAXCONN) ||
        getsockname(listener, (struct sockaddr *)&address, &length))
        err(1, "cannot listen");
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK + 0x10000);
    if (bind(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, length))
        err(1, "cannot hold the dead port");
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));

    int poller = epoll_create1(0);
    watch(poller, listener);
    for (struct epoll_event event;;) {
        if (epoll_wait(poller, &event, 1, -1) != 1)
            continue;
        if (event.data.fd == listener)
            watch(poller, accept(listener, NULL, NULL));
        else
            serve(event.data.fd);
    }
}
