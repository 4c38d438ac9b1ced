/* What the hazard_* programs share. Each is a correct program that is run as `NAME CASE PORT`, and
 * exits with 0 unless something harmed it. All here but the last two is safe in a signal handler.
 */
#ifndef RETRYCAP_TESTS_HAZARD_H
#define RETRYCAP_TESTS_HAZARD_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUEST "GET /orders HTTP/1.1\r\nHost: shop\r\n\r\n"
#define REQUEST_SIZE ((ssize_t)sizeof REQUEST - 1)
#define CHECK(condition) check_that(condition, __LINE__, #condition)

enum { ATTEMPTS = 8 };

struct hazard {
    const char *name;
    void (*run)(void);
};

static struct sockaddr_in server;

/* Says so on standard output, since many cases do something to standard error. */
static inline void check_that(bool holds, int line, const char *condition)
{
    if (holds)
        return;
    dprintf(STDOUT_FILENO, "line %d: %s is false (errno %d)\n", line, condition, errno);
    _exit(1);
}

static inline void aim_at(const char *port)
{
    server = (struct sockaddr_in){.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static inline int tcp_socket(int flags)
{
    int fd = socket(AF_INET, SOCK_STREAM | flags, 0);
    CHECK(fd >= 0);
    return fd;
}

static inline int dial(int fd)
{
    return connect(fd, (struct sockaddr *)&server, sizeof server);
}

static inline int connected(void)
{
    int fd = tcp_socket(0);
    CHECK(dial(fd) == 0);
    return fd;
}

/* Waits for a non-blocking connect() to end. */
static inline int socket_error(int fd)
{
    int error = -1;
    CHECK(poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1) == 1);
    CHECK(!getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}));
    return error;
}

static inline void fail_to_connect(int times)
{
    for (int i = 0; i < times; i++) {
        int fd = tcp_socket(0);
        CHECK(dial(fd) == -1 && errno == ECONNREFUSED);
        CHECK(close(fd) == 0);
    }
}

/* Sends REQUEST and reads the head of a reply with no body. False if the connection broke. */
static inline bool ask(int fd)
{
    char reply[512];
    size_t length = 0;
    if (send(fd, REQUEST, REQUEST_SIZE, MSG_NOSIGNAL) != REQUEST_SIZE)
        return false;
    while (!memmem(reply, length, "\r\n\r\n", 4)) {
        ssize_t got = read(fd, reply + length, sizeof reply - length);
        if (got <= 0)
            return false;
        length += (size_t)got;
    }
    return true;
}

static inline void ask_afresh(int times)
{
    for (int i = 0; i < times; i++) {
        int fd = connected();
        ask(fd);
        CHECK(close(fd) == 0);
    }
}

/* Makes `server` a listener in this process whose queue is full, so that a connect() blocks. */
static inline void aim_at_black_hole(void)
{
    int listener = tcp_socket(0);
    socklen_t length = sizeof server;
    aim_at("0");
    CHECK(!bind(listener, (struct sockaddr *)&server, length) && !listen(listener, 0));
    CHECK(!getsockname(listener, (struct sockaddr *)&server, &length));
    CHECK(!syscall(SYS_connect, tcp_socket(0), &server, length));
    CHECK(poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, -1) == 1);
}

static inline void reap(pid_t child)
{
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, WUNTRACED) == child && status == 0);
}

static inline bool is_asleep(int id)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", id);
    FILE *status = fopen(text, "r");
    CHECK(status && fgets(text, sizeof text, status) && !fclose(status));
    return strstr(text, ") S ");
}

static inline int run_case(const struct hazard *hazards, int argc, char **argv)
{
    for (; argc == 3 && hazards->name; hazards++) {
        if (strcmp(hazards->name, argv[1]) == 0) {
            aim_at(argv[2]);
            hazards->run();
            return 0;
        }
    }
    errx(2, "usage: %s CASE PORT", argv[0]);
}

#endif
