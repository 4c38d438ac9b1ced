/* System calls are made directly, because the shim hooks read() and close(). */
#include "lines.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TOO_LARGE "is over the limit of 64 KiB for a settings file"

int lines_open(const char *path)
{
    long descriptor =
        syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return descriptor < 0 ? -errno : (int)descriptor;
}

const char *lines_error(int error_number)
{
    if (error_number == ENOENT || error_number == ENOTDIR)
        return "no such settings file";
    if (error_number == EACCES || error_number == EPERM)
        return "cannot read the settings file: permission denied";
    if (error_number == EISDIR)
        return "is a directory, not a settings file";
    if (error_number == ESPIPE || error_number == ENXIO)
        return "is a pipe, socket or terminal; every process reads the settings anew, so they "
               "must be in a regular file";
    return "cannot read the settings file";
}

void lines_begin(struct lines *lines, int descriptor, const char *snippet)
{
    lines->descriptor = descriptor;
    lines->unread = span_of(descriptor < 0 ? snippet : "");
    lines->offset = lines->number = 0;
    lines->after_return = false;
    lines->fault = NULL;
    if (descriptor < 0)
        return;

    /* One seek finds both a file that is too large and a pipe, which is left unread. */
    if (syscall(SYS_lseek, descriptor, (long)CONFIG_FILE_MAX, SEEK_SET) < 0 && errno == ESPIPE)
        lines->fault = lines_error(errno);
    else if (syscall(SYS_read, descriptor, lines->chunk, 1L) > 0)
        lines->fault = TOO_LARGE;
    else
        syscall(SYS_lseek, descriptor, 0L, SEEK_SET);
}

static bool refill(struct lines *lines)
{
    if (lines->descriptor < 0)
        return false;
    long got = syscall(SYS_read, lines->descriptor, lines->chunk, sizeof lines->chunk);
    if (got < 0)
        lines->fault = lines_error(errno);
    if (got <= 0)
        return false;
    lines->offset += (uint32_t)got;
    if (lines->offset > CONFIG_FILE_MAX)
        lines->fault = TOO_LARGE;
    lines->unread = (struct span){lines->chunk, lines->chunk + got};
    return !lines->fault;
}

bool lines_next(struct lines *lines)
{
    size_t length = 0;
    bool ended = false;
    lines->cut = false;
    while (!ended && !lines->fault && (!span_is_empty(lines->unread) || refill(lines))) {
        char letter = *lines->unread.start++;
        bool is_crlf = letter == '\n' && lines->after_return;
        lines->after_return = letter == '\r';
        if (!letter)
            lines->fault = "holds NUL bytes, as UTF-16 does; save it as UTF-8";
        else if (letter == '\n' || letter == '\r')
            ended = !is_crlf;
        else if (length + 1 == sizeof lines->buffer)
            lines->cut |= !is_blank(letter);
        else if (length || !is_blank(letter))
            lines->buffer[length++] = letter;
    }
    lines->buffer[length] = '\0';
    lines->line = (struct span){lines->buffer, lines->buffer + length};
    while (span_skip(&lines->line, "\xEF\xBB\xBF"))
        continue;
    lines->line.start = span_trim(lines->line).start;
    lines->number++;
    return !lines->fault && (ended || length);
}

void lines_end(struct lines *lines)
{
    if (lines->descriptor >= 0)
        syscall(SYS_close, lines->descriptor);
}
