/* Gets a line out without blocking, raising a signal or writing to the wrong place. */
#include "parts.h"

#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>

enum { COMPLAINT_SIZE = 1536, DESCRIPTOR_PATH_SIZE = 32, PATH_SHOWN = 800 };

/* A descriptor of the program's, which is written to only while it is the file that it was. */
struct outlet {
    bool usable;
    int fd;
    dev_t device;
    ino_t inode;
};

static struct outlet first_stderr, first_other;

/* Set if the log's path is a name for a descriptor. */
static const struct outlet *log_outlet;

/* Under inetd, descriptor 2 is a client's socket. systemd names the journal's as DEVICE:INODE. */
static bool is_journal(const struct stat *status, char *const *environment)
{
    const char *stream = environment_value(environment, "JOURNAL_STREAM");
    return stream && scan_number(&stream) == status->st_dev && *stream++ == ':' &&
           scan_number(&stream) == status->st_ino;
}

static struct outlet outlet_for(int fd, const struct stat *status, char *const *environment)
{
    return (struct outlet){.usable = !S_ISSOCK(status->st_mode) || is_journal(status, environment),
                           .fd = fd,
                           .device = status->st_dev,
                           .inode = status->st_ino};
}

void log_note_stderr(char *const *environment)
{
    struct stat status;
    if (sys_fstat(STDERR_FILENO, &status))
        first_stderr = outlet_for(STDERR_FILENO, &status, environment);
}

/* The descriptor that `path` is a name for, or -1. */
static int descriptor_named(const char *path)
{
    static const struct {
        char start[16];
        int fd; /* -1: its number follows */
    } names[] = {{"/dev/stdout", STDOUT_FILENO},
                 {"/dev/stderr", STDERR_FILENO},
                 {"/dev/fd/", -1},
                 {"/proc/self/fd/", -1}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *rest = path;
        const char *start = names[i].start;
        for (; *start && *rest == *start; rest++)
            start++;
        if (*start)
            continue;
        int fd = names[i].fd < 0 ? (int)min_u64(scan_number(&rest), INT32_MAX) : names[i].fd;
        if (!*rest)
            return fd;
    }
    return -1;
}

/* `pid` 0 is this process. */
static const char *descriptor_path(char path[DESCRIPTOR_PATH_SIZE], uint32_t pid, int fd)
{
    struct text text = text_in(path, DESCRIPTOR_PATH_SIZE);
    text_add(&text, pid ? "/proc/" : "/proc/self");
    if (pid)
        text_add_number(&text, pid);
    text_add(&text, "/fd/");
    text_add_number(&text, fd);
    return path;
}

/* In a run it is the run's own standard output that is meant, not the pipe of a $(command). */
void sink_note_path(const char *path, uint32_t run_pid)
{
    int fd = descriptor_named(path);
    log_outlet = fd < 0 ? NULL : fd == STDERR_FILENO ? &first_stderr : &first_other;
    if (log_outlet != &first_other)
        return;
    char runs[DESCRIPTOR_PATH_SIZE];
    struct stat status;
    if (!syscall(SYS_newfstatat, AT_FDCWD, descriptor_path(runs, run_pid, fd), &status, 0) ||
        sys_fstat(fd, &status))
        first_other = outlet_for(fd, &status, environ);
}

static bool write_line(int fd, const struct text *line)
{
    struct shield shield = shield_raise();
    long written = syscall(SYS_write, fd, line->bytes, line->length);
    shield_lower(shield, written < 0);
    return written == (long)line->length;
}

static bool write_and_close(int fd, const struct text *line)
{
    bool written = write_line(fd, line);
    sys_close(fd);
    return written;
}

/* Another writer may take the room that a pipe or terminal has just shown. The program's descriptor
 * must stay blocking, so the line goes through a non-blocking one, where one can be had. */
static bool write_to_stream(int fd, const struct text *line)
{
    struct pollfd room = {.fd = fd, .events = POLLOUT};
    if (syscall(SYS_ppoll, &room, 1, &(struct timespec){0}, NULL, 0) != 1 ||
        room.revents != POLLOUT)
        return false;
    char path[DESCRIPTOR_PATH_SIZE];
    int own = sys_open(descriptor_path(path, 0, fd), O_WRONLY | O_APPEND, 0);
    return own < 0 ? write_line(fd, line) : write_and_close(own, line);
}

static bool write_to_outlet(const struct outlet *outlet, const struct text *line)
{
    struct stat status;
    if (!outlet->usable || !sys_fstat(outlet->fd, &status) || status.st_dev != outlet->device ||
        status.st_ino != outlet->inode)
        return false;
    if (S_ISSOCK(status.st_mode))
        return syscall(SYS_sendto, outlet->fd, line->bytes, line->length,
                       MSG_DONTWAIT | MSG_NOSIGNAL, NULL, 0) == (long)line->length;
    return S_ISREG(status.st_mode) ? write_line(outlet->fd, line)
                                   : write_to_stream(outlet->fd, line);
}

bool sink_stderr(const struct text *line)
{
    return write_to_outlet(&first_stderr, line);
}

/* For failures that will last until somebody acts. strerror() is not safe in a signal handler. */
static const char *lasting_cause(int error)
{
    static const struct {
        int error;
        char cause[32];
    } causes[] = {{ENOENT, "its folder does not exist"},
                  {ENOTDIR, "its folder does not exist"},
                  {EISDIR, "it is a folder"},
                  {EACCES, "permission is denied"},
                  {EPERM, "permission is denied"},
                  {EROFS, "the file system is read-only"},
                  {ENOSPC, "the disk is full"},
                  {EDQUOT, "the disk quota is used up"}};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].error == error)
            return causes[i].cause;
    return NULL;
}

/* The log cannot hold the news of its own loss. The lost line's buffer is used, to spare the stack.
 */
static void tell_of_loss(const char *path, struct text *line, int error)
{
    static _Atomic bool told;
    const char *cause = lasting_cause(error);
    if (!cause || SWAP(told, true))
        return;
    *line = text_in(line->bytes, line->capacity);
    text_add(line, "retrycap: cannot write the log ");
    text_add_foreign(line, path, PATH_SHOWN);
    text_add(line, ": ");
    text_add(line, cause);
    text_add(line, "; records are being lost\n");
    sink_stderr(line);
}

bool sink_file(const char *path, struct text *line)
{
    if (log_outlet)
        return write_to_outlet(log_outlet, line);
    errno = 0; /* a short write sets none */
    int fd = sys_open(path, O_WRONLY | O_APPEND | O_CREAT, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
    bool written = fd >= 0 && write_and_close(fd, line);
    if (!written)
        tell_of_loss(path, line, errno);
    return written;
}

void log_complain(const char *message)
{
    int saved = errno;
    char buffer[COMPLAINT_SIZE];
    struct text line = text_in(buffer, sizeof buffer - 1);
    text_add(&line, "retrycap: ");
    text_add(&line, message);
    line.capacity++;
    text_add_char(&line, '\n');
    sink_stderr(&line);
    errno = saved;
}
