/* Makes a path absolute, so that it still holds after the program changes directory. */
#include "keys.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

COLD const char *path_store(struct target *target, char path[FILE_PATH_SIZE], struct span value)
{
    char folder[FILE_PATH_SIZE];
    struct span start = {folder, folder};
    for (const char *at = value.start; at < value.end; at++)
        if ((unsigned char)*at < ' ')
            return "has a control character";

    if (span_skip(&value, "~/")) {
        if (!target->home || target->home[0] != '/')
            return "starts with ~, but HOME is not set";
        start = span_of(target->home);
    } else if (*value.start != '/') {
        if (syscall(SYS_getcwd, folder, sizeof folder) < 0 || folder[0] != '/')
            return "is relative, and the working directory is gone or its path is too long";
        start = span_of(folder);
        while (span_skip(&value, "./"))
            continue;
    }

    size_t length = span_length(start);
    bool needs_slash = length && start.end[-1] != '/';
    if (length + needs_slash + span_length(value) >= FILE_PATH_SIZE)
        return "is too long";
    memcpy(path, start.start, length);
    if (needs_slash)
        path[length++] = '/';
    memcpy(path + length, value.start, span_length(value));
    path[length + span_length(value)] = '\0';
    target->relative = !span_is_empty(start);
    return NULL;
}
