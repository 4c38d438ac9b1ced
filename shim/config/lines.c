#include "lines.h"

#include "config.h"
#include "sys.h"

#include <errno.h>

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

struct lines lines_of_file(int descriptor)
{
    /* Too large for a host's stack. Only the pages that a file fills are ever touched. */
    static char bytes[CONFIG_FILE_MAX + 1];
    size_t length = 0;
    long got = syscall(SYS_lseek, descriptor, 0L, SEEK_SET) < 0 && errno == ESPIPE ? -1 : 1;
    while (got > 0 && length < sizeof bytes) {
        got = syscall(SYS_read, descriptor, bytes + length, sizeof bytes - length);
        length += got > 0 ? (size_t)got : 0;
    }
    sys_close(descriptor);
    if (got < 0)
        return (struct lines){.fault = lines_error(errno)};
    if (length > CONFIG_FILE_MAX)
        return (struct lines){.fault = "is over the limit of 64 KiB for a settings file"};
    bytes[length] = '\0';
    return (struct lines){.unread = {bytes, bytes + length}};
}

static bool ends_a_line(char letter)
{
    return UNLIKELY((unsigned char)letter <= '\r') && (!letter || letter == '\n' || letter == '\r');
}

bool lines_next(struct lines *lines)
{
    if (span_is_empty(lines->unread))
        return false;
    struct span line = {lines->unread.start, lines->unread.start};
    while (!ends_a_line(*line.end))
        line.end++;
    if (!*line.end && line.end < lines->unread.end) {
        lines->fault = "holds NUL bytes, as UTF-16 does; save it as UTF-8";
        return false;
    }
    lines->unread.start = line.end + (*line.end == '\r');
    lines->unread.start += *lines->unread.start == '\n';

    do
        line = span_trim(line);
    while (span_skip(&line, "\xEF\xBB\xBF"));
    lines->line = line;
    lines->number++;
    return true;
}
