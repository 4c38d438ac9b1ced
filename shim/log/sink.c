/* Gets a line out without blocking, raising a signal or writing to the wrong place. */
#include "parts.h"

#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <time.h>

enum { COMPLAINT_SIZE = 1536, DESCRIPTOR_PATH_SIZE = 32 };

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

/* `identity` is DEVICE:INODE, or NULL. */
static bool identifies(const char *identity, const struct stat *status)
{
    return identity && scan_number(&identity) == status->st_dev && *identity++ == ':' &&
           scan_number(&identity) == status->st_ino;
}

/* Under inetd, descriptor 2 is a client's socket. systemd says which is the journal's. */
static struct outlet outlet_for(int fd, const struct stat *status, char *const *environment)
{
    bool usable = !S_ISSOCK(status->st_mode) ||
                  identifies(environment_value(environment, "JOURNAL_STREAM"), status);
    return (struct outlet){
        .usable = usable, .fd = fd, .device = status->st_dev, .inode = status->st_ino};
}

void log_note_stderr(char *const *environment)
{
    struct stat status;
    if (sys_fstat(STDERR_FILENO, &status))
        first_stderr = outlet_for(STDERR_FILENO, &status, environment);
}

int log_descriptor_named(const char *path)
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

/* In a run it is the run's own standard output that is meant, not the pipe of a $(command). */
void sink_note_path(const char *path)
{
    int fd = log_descriptor_named(path);
    log_outlet = fd < 0 ? NULL : fd == STDERR_FILENO ? &first_stderr : &first_other;
    struct stat status;
    if (log_outlet != &first_other || !sys_fstat(fd, &status))
        return;
    first_other = outlet_for(fd, &status, environ);
    const char *runs = environment_value(environ, STREAM_VARIABLE);
    if (runs && !identifies(runs, &status))
        first_other.usable = false;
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
    struct text name = text_in(path, sizeof path);
    text_add(&name, "/proc/self/fd/");
    text_add_number(&name, fd);
    int own = sys_open(path, O_WRONLY | O_APPEND, 0);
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

bool sink_file(const char *path, const struct text *line)
{
    errno = 0; /* a short write sets none */
    if (log_outlet)
        return write_to_outlet(log_outlet, line);
    int fd = sys_open(path, O_WRONLY | O_APPEND | O_CREAT, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
    return fd >= 0 && write_and_close(fd, line);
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
