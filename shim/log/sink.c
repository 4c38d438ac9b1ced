/* Gets a line out without blocking, raising a signal or writing to the wrong place. */
#include "parts.h"

#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <time.h>

enum { COMPLAINT_SIZE = 1536 };

static struct {
    bool usable;
    dev_t device;
    ino_t inode;
} first_stderr;

/* Under inetd, descriptor 2 is a client's socket. systemd names the journal's as DEVICE:INODE. */
static bool is_journal(const struct stat *status, char *const *environment)
{
    const char *stream = environment_value(environment, "JOURNAL_STREAM");
    return stream && scan_number(&stream) == status->st_dev && *stream++ == ':' &&
           scan_number(&stream) == status->st_ino;
}

void log_note_stderr(char *const *environment)
{
    struct stat status;
    if (!sys_fstat(STDERR_FILENO, &status))
        return;
    first_stderr.usable = !S_ISSOCK(status.st_mode) || is_journal(&status, environment);
    first_stderr.device = status.st_dev;
    first_stderr.inode = status.st_ino;
}

static bool write_line(int fd, const struct text *line)
{
    struct shield shield = shield_raise();
    long written = syscall(SYS_write, fd, line->bytes, line->length);
    shield_lower(shield, written < 0);
    return written == (long)line->length;
}

bool sink_stderr(const struct text *line)
{
    struct stat status;
    struct pollfd room = {.fd = STDERR_FILENO, .events = POLLOUT};
    return first_stderr.usable && sys_fstat(STDERR_FILENO, &status) &&
           status.st_dev == first_stderr.device && status.st_ino == first_stderr.inode &&
           syscall(SYS_ppoll, &room, 1, &(struct timespec){0}, NULL, 0) == 1 &&
           room.revents == POLLOUT && write_line(STDERR_FILENO, line);
}

static bool is_named(const char *path, const char *name)
{
    for (; *path && *path == *name; path++)
        name++;
    return *path == *name;
}

bool sink_file(const char *path, const struct text *line)
{
    if (is_named(path, "/dev/stderr"))
        return sink_stderr(line);
    int fd = sys_open(path, O_WRONLY | O_APPEND | O_CREAT, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
    if (fd < 0)
        return false;
    bool written = write_line(fd, line);
    sys_close(fd);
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
