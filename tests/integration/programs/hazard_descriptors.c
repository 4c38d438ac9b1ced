/* Closes, copies and reuses descriptors where the hooks cannot see it. See hazard.h. */
#include "hazard.h"

#include <arpa/inet.h>
#include <sys/resource.h>

ssize_t __read_chk(int fd, void *bytes, size_t size, size_t room);
ssize_t __recv_chk(int fd, void *bytes, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *bytes, size_t size, size_t room, int flags,
                       struct sockaddr *from, socklen_t *length);

/* Each leaves `fd` a copy of `other`. */
static void by_close(int fd, int other)
{
    CHECK(!close(fd) && fcntl(other, F_DUPFD, fd) == fd);
}

static void by_system_call(int fd, int other)
{
    CHECK(!syscall(SYS_close, fd) && fcntl(other, F_DUPFD, fd) == fd);
}

static void by_stdio(int fd, int other)
{
    FILE *stream = fdopen(fd, "r");
    CHECK(stream && !fclose(stream) && fcntl(other, F_DUPFD, fd) == fd);
}

static void by_dup2(int fd, int other)
{
    CHECK(dup2(other, fd) == fd);
}

/* The request that would be refused on the old connection is mere data on what replaces it. */
static void reuse_each_way(void (*use)(int fd))
{
    void (*const ways[])(int, int) = {by_close, by_system_call, by_stdio, by_dup2};
    for (size_t way = 0; way < 2 * sizeof ways / sizeof *ways; way++) {
        int ends[2];
        char copy[REQUEST_SIZE];
        CHECK(way % 2 ? !pipe(ends) : !socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
        int fd = connected();
        use(fd);
        ways[way / 2](fd, ends[1]);
        for (int i = 0; i < 3; i++) {
            CHECK(write(fd, REQUEST, REQUEST_SIZE) == REQUEST_SIZE);
            CHECK(read(ends[0], copy, sizeof copy) == REQUEST_SIZE);
            CHECK(!memcmp(copy, REQUEST, sizeof copy));
        }
        CHECK(!close(fd) && !close(ends[0]) && !close(ends[1]));
    }
}

static void ask_once(int fd)
{
    ask(fd);
}

static void leave_unused(int fd)
{
    (void)fd;
}

static void reuse_after_refusal(void)
{
    reuse_each_way(ask_once);
}

static void reuse_after_connect(void)
{
    ask_afresh(1);
    reuse_each_way(leave_unused);
}

static void udp_replaces_tcp(void)
{
    fail_to_connect(ATTEMPTS);
    int fd = tcp_socket(0);
    by_dup2(fd, socket(AF_INET, SOCK_DGRAM, 0));
    CHECK(dial(fd) == 0);
}

/* As node does. */
static void close_by_system_call(void)
{
    for (int i = 0; i < ATTEMPTS; i++) {
        int fd = tcp_socket(SOCK_NONBLOCK);
        CHECK(dial(fd) == -1 && errno == EINPROGRESS && socket_error(fd) == ECONNREFUSED);
        CHECK(!syscall(SYS_close, fd));
    }
}

static int failed_socket(void)
{
    int fd = tcp_socket(SOCK_NONBLOCK);
    CHECK(dial(fd) == -1 && errno == EINPROGRESS);
    CHECK(poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1) == 1);
    return fd;
}

static void copy_keeps_error(void)
{
    int fd = failed_socket();
    int copy = dup(fd);
    CHECK(!close(fd) && socket_error(copy) == ECONNREFUSED);
}

static void parent_keeps_error(void)
{
    int fd = failed_socket();
    pid_t child = fork();
    if (child == 0)
        _exit(close(fd));
    reap(child);
    CHECK(socket_error(fd) == ECONNREFUSED);
}

/* The device "near" has the address 192.0.2.1, in a network namespace of the test's own. */
static void bound_to_device(void)
{
    CHECK(inet_pton(AF_INET, "192.0.2.1", &server.sin_addr) == 1);
    for (int i = 0; i < ATTEMPTS; i++) {
        int fd = tcp_socket(SOCK_NONBLOCK);
        CHECK(!setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "near", sizeof "near"));
        CHECK(dial(fd) == -1 && (errno == EINPROGRESS ? socket_error(fd) : errno) == ECONNREFUSED);
        close(fd);
    }
}

static void none_is_held(void)
{
    CHECK(!syscall(SYS_close_range, 3, ~0U, 0));
    fail_to_connect(ATTEMPTS);
    for (int fd = 3; fd < 1024; fd++)
        CHECK(fcntl(fd, F_GETFD) == -1);
}

static void none_to_spare(void)
{
    int last = tcp_socket(0);
    struct rlimit usual;
    CHECK(!close(last) && !getrlimit(RLIMIT_NOFILE, &usual));
    CHECK(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)last + 1, usual.rlim_max}));
    fail_to_connect(ATTEMPTS);
    CHECK(!setrlimit(RLIMIT_NOFILE, &usual));
}

static void bad_descriptors(void)
{
    const int bad[] = {-1, INT32_MIN, 999, 1 << 18, INT32_MAX};
    char byte;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK(dial(bad[i]) == -1 && errno == EBADF);
        CHECK(read(bad[i], &byte, 1) == -1 && errno == EBADF);
        CHECK(write(bad[i], "", 1) == -1 && errno == EBADF);
        CHECK(close(bad[i]) == -1 && errno == EBADF);
    }
}

static ssize_t read_fortified(int twin, int fd, char *bytes, size_t size, size_t room)
{
    return twin == 0   ? __read_chk(fd, bytes, size, room)
           : twin == 1 ? __recv_chk(fd, bytes, size, room, 0)
                       : __recvfrom_chk(fd, bytes, size, room, 0, NULL, NULL);
}

/* Each twin reads the replies of a call of its own. */
static void fortified_reads(void)
{
    char reply[512];
    for (int i = 0; i < 3 * ATTEMPTS; i++) {
        char request[] = REQUEST;
        request[strlen("GET /")] = (char)('0' + i / ATTEMPTS);
        int fd = connected();
        if (send(fd, request, REQUEST_SIZE, MSG_NOSIGNAL) == REQUEST_SIZE)
            CHECK(read_fortified(i / ATTEMPTS, fd, reply, sizeof reply, sizeof reply) > 0);
        close(fd);
    }
}

static void fortified_overflows(void)
{
    char bytes[2];
    CHECK(!setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    for (int twin = 0, status; twin < 3; twin++) {
        if (fork() == 0)
            _exit((int)read_fortified(twin, -1, bytes, 2, 1));
        CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    }
}

int main(int argc, char **argv)
{
    static const struct hazard hazards[] = {
        {"reuse-after-refusal", reuse_after_refusal},
        {"reuse-after-connect", reuse_after_connect},
        {"udp-replaces-tcp", udp_replaces_tcp},
        {"close-by-system-call", close_by_system_call},
        {"copy-keeps-error", copy_keeps_error},
        {"parent-keeps-error", parent_keeps_error},
        {"bound-to-device", bound_to_device},
        {"none-is-held", none_is_held},
        {"none-to-spare", none_to_spare},
        {"bad-descriptors", bad_descriptors},
        {"fortified-reads", fortified_reads},
        {"fortified-overflows", fortified_overflows},
        {NULL, NULL},
    };
    return run_case(hazards, argc, argv);
}
