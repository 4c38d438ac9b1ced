/* A loopback HTTP server for more requests than the scripted one can take. It prints its port and
 * a dead one that it holds, and then the target of each request under /storm. Targets under /ok
 * get 200, and all others 503. A request must arrive in one piece. */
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

static int take_port(int fd, in_addr_t host)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(host)};
    if (bind(fd, (struct sockaddr *)&address, sizeof address) ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}))
        err(1, "cannot bind");
    return ntohs(address.sin_port);
}

int main(void)
{
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    int port = take_port(listener, INADDR_LOOPBACK);
    if (listen(listener, SOMAXCONN))
        err(1, "cannot listen");
    dprintf(STDOUT_FILENO, "%d %d\n", port, take_port(socket(AF_INET, SOCK_STREAM, 0), INADDR_ANY));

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
