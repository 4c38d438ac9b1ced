/* Where state files live. */
#include "state.h"

#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static const char *flaw_of(const struct stat *status, uid_t user)
{
    if (!S_ISDIR(status->st_mode))
        return "not a folder";
    if (status->st_uid != user && status->st_uid != 0)
        return "it belongs to another user";
    if (status->st_mode & (S_IWGRP | S_IWOTH) && !(status->st_mode & S_ISVTX))
        return "other users can replace files in it";
    return NULL;
}

bool state_folder(const struct settings *settings, struct text *path, struct text *problem)
{
    const char *folder = path->bytes + path->length;
    uid_t user = (uid_t)syscall(SYS_geteuid);
    bool chosen = settings->state_dir[0];
    text_add(path, chosen ? settings->state_dir : "/dev/shm/retrycap-");
    if (!chosen)
        text_add_number(path, user);

    int error = syscall(SYS_mkdirat, AT_FDCWD, folder, S_IRWXU) ? errno : 0;
    struct stat status;
    /* Anybody can put a link in /dev/shm; one that the operator names is theirs to make. */
    bool found =
        !syscall(SYS_newfstatat, AT_FDCWD, folder, &status, chosen ? 0 : AT_SYMLINK_NOFOLLOW);
    const char *flaw =
        found ? flaw_of(&status, user) : strerror(error && error != EEXIST ? error : errno);
    if (!flaw)
        return true;
    text_add(problem, "state folder ");
    text_add_foreign(problem, folder, STATE_PATH_SIZE);
    text_add(problem, ": ");
    text_add(problem, flaw);
    return false;
}

bool state_named_path(const struct settings *settings, struct text *path, struct text *problem)
{
    if (!state_folder(settings, path, problem))
        return false;
    text_add(path, "/" STATE_BUDGET_PREFIX);
    text_add(path, settings->budget);
    return true;
}

struct state *state_open_named(const struct settings *settings, struct text *problem)
{
    char buffer[STATE_PATH_SIZE];
    struct text path = text_in(buffer, sizeof buffer);
    return state_named_path(settings, &path, problem) ? state_open_or_create(buffer, problem)
                                                      : NULL;
}
