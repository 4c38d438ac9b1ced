/* Fails to connect while the place that the log goes to is hostile. See hazard.h. */
#include "hazard.h"

#include <dlfcn.h>
#include <pty.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <termios.h>

static void storm(void)
{
    sigset_t before;
    sigset_t after;
    sigprocmask(SIG_BLOCK, NULL, &before);
    fail_to_connect(ATTEMPTS);
    sigprocmask(SIG_BLOCK, NULL, &after);
    for (int number = 1; number < SIGRTMIN; number++)
        CHECK(sigismember(&before, number) == sigismember(&after, number));
}

/* The shim notes standard error at load, so a new program has to be given it. */
static void run_again(const char *name, int standard_error)
{
    char port[8];
    snprintf(port, sizeof port, "%d", ntohs(server.sin_port));
    pid_t child = fork();
    if (child == 0) {
        CHECK(standard_error < 0 ? !close(2) : dup2(standard_error, 2) == 2);
        signal(SIGPIPE, SIG_DFL);
        execl("/proc/self/exe", "hazard_log", name, port, NULL);
        _exit(1);
    }
    reap(child);
}

static void file_size_limit(void)
{
    signal(SIGXFSZ, SIG_DFL);
    CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){500, 500}));
    storm();
}

static void pending_signal_stays(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    CHECK(!sigprocmask(SIG_BLOCK, &signals, NULL));
    CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}));
    storm();
    CHECK(!sigpending(&signals) && !sigismember(&signals, SIGXFSZ));
    raise(SIGXFSZ);
    storm();
    CHECK(!sigpending(&signals) && sigismember(&signals, SIGXFSZ));
}

static void fill(int fd)
{
    static const char page[4096];
    CHECK(!fcntl(fd, F_SETFL, O_NONBLOCK));
    while (write(fd, page, sizeof page) > 0)
        continue;
    CHECK(!fcntl(fd, F_SETFL, 0));
}

static void full_fifo(void)
{
    fill(open("fifo", O_RDWR));
    storm();
}

static void closed_pipe(void)
{
    int ends[2];
    CHECK(!pipe(ends) && !close(ends[0]));
    run_again("storm", ends[1]);
}

static void full_pipe(void)
{
    int ends[2];
    CHECK(!pipe(ends));
    fill(ends[1]);
    run_again("storm", ends[1]);
    CHECK(!(fcntl(ends[1], F_GETFL) & O_NONBLOCK));
}

/* Asking a pipe for room is not enough: another writer may take it first. */
static void crowded_pipe(void)
{
    int ends[2];
    char page[4096];
    CHECK(!pipe(ends));
    fill(ends[1]);
    CHECK(read(ends[0], page, sizeof page) == sizeof page);
    run_again("storm-with-rival", ends[1]);
}

/* The shim's system calls come through here, so the rival can write at the worst moment. */
static bool has_rival;

long syscall(long number, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    if (has_rival && (number == SYS_write || number == SYS_pwritev2))
        fill(STDERR_FILENO);
    long (*next)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return next(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                arguments[5]);
}

static void storm_with_rival(void)
{
    has_rival = true;
    storm();
}

/* As under inetd. */
static void client_socket(void)
{
    int ends[2];
    char byte;
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    run_again("storm", ends[1]);
    CHECK(recv(ends[0], &byte, 1, MSG_DONTWAIT) == -1);
}

static void journal_socket(void)
{
    int ends[2];
    char text[64];
    struct stat status;
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends) && !fstat(ends[1], &status));
    snprintf(text, sizeof text, "%lu:%lu", status.st_dev, status.st_ino);
    setenv("JOURNAL_STREAM", text, 1);
    run_again("storm", ends[1]);
    printf("%.*s\n", recv(ends[0], text, sizeof text, MSG_DONTWAIT) > 0 ? 9 : 0, text);
    fill(ends[1]);
    run_again("storm", ends[1]);
}

/* A daemon's data file takes the number of a standard descriptor that it has closed. */
static void data_file_as(int fd)
{
    int kept = dup(STDOUT_FILENO);
    close(fd);
    CHECK(open("data", O_WRONLY | O_CREAT | O_TRUNC, 0600) == fd);
    storm();
    off_t size = lseek(fd, 0, SEEK_END);
    dup2(kept, STDOUT_FILENO);
    CHECK(size == 0);
}

static void data_file_as_stderr(void)
{
    data_file_as(STDERR_FILENO);
}

static void data_file_as_stdout(void)
{
    data_file_as(STDOUT_FILENO);
}

static void born_without_stderr(void)
{
    run_again("data-file-as-stderr", -1);
}

static void stopped_terminal(void)
{
    int master;
    int terminal;
    CHECK(!openpty(&master, &terminal, NULL, NULL, NULL) && !tcflow(terminal, TCOOFF));
    run_again("storm", terminal);
}

static void storm_in_background(void)
{
    signal(SIGTTOU, SIG_DFL);
    CHECK(!setpgid(0, 0));
    storm();
}

/* With `stty tostop`, a background job that writes to its terminal is stopped. */
static void background_job(void)
{
    pid_t child = fork();
    if (child == 0) {
        int master;
        int terminal;
        struct termios modes;
        CHECK(setsid() > 0 && !openpty(&master, &terminal, NULL, NULL, NULL));
        CHECK(!ioctl(terminal, TIOCSCTTY, 0) && !tcgetattr(terminal, &modes));
        modes.c_lflag |= TOSTOP;
        CHECK(!tcsetattr(terminal, TCSANOW, &modes));
        run_again("storm-in-background", terminal);
        _exit(0);
    }
    reap(child);
}

int main(int argc, char **argv)
{
    static const struct hazard hazards[] = {
        {"storm", storm},
        {"storm-with-rival", storm_with_rival},
        {"storm-in-background", storm_in_background},
        {"file-size-limit", file_size_limit},
        {"pending-signal-stays", pending_signal_stays},
        {"full-fifo", full_fifo},
        {"closed-pipe", closed_pipe},
        {"full-pipe", full_pipe},
        {"crowded-pipe", crowded_pipe},
        {"client-socket", client_socket},
        {"journal-socket", journal_socket},
        {"data-file-as-stderr", data_file_as_stderr},
        {"data-file-as-stdout", data_file_as_stdout},
        {"born-without-stderr", born_without_stderr},
        {"stopped-terminal", stopped_terminal},
        {"background-job", background_job},
        {NULL, NULL},
    };
    return run_case(hazards, argc, argv);
}
