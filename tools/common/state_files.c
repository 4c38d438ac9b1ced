#include "state_files.h"

#include "prefix.h"
#include "say.h"
#include "sys.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CREATE_TRIES = 20 };

static int open_to_lock(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

/* Strict, because `state_dir` may hold other things, such as a run-tests.sh. */
static int is_run(const struct dirent *entry)
{
    uint64_t id;
    return state_run_id(entry->d_name, &id);
}

static int is_state(const struct dirent *entry)
{
    const char *name = after_prefix(entry->d_name, STATE_BUDGET_PREFIX);
    return is_run(entry) || (name && *name && strlen(name) < NAME_SIZE);
}

static bool has_members(int descriptor)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* A descriptor that keeps a run from claiming the file; or -1 if it is in use. */
static int hold_if_abandoned(const char *path)
{
    int descriptor = open_to_lock(path);
    if (descriptor >= 0 && (flock(descriptor, LOCK_SH | LOCK_NB) != 0 || has_members(descriptor))) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

int state_files_list(const char *folder, struct state_file **files)
{
    struct dirent **entries;
    int found = scandir(folder, &entries, is_state, alphasort);
    if (found < 0)
        return -1;
    int count = 0;
    *files = calloc((size_t)found + 1, sizeof **files);
    for (int i = 0; *files && i < found; i++) {
        struct state_file *file = &(*files)[count];
        struct text name = text_in(file->name, sizeof file->name);
        file->is_run = is_run(entries[i]);
        text_add(&name, strchr(entries[i]->d_name, '-') + 1);
        snprintf(file->path, sizeof file->path, "%s/%s", folder, entries[i]->d_name);
        int held = file->is_run ? hold_if_abandoned(file->path) : -1;
        if (held >= 0)
            close(held);
        else
            count++;
    }
    while (found)
        free(entries[--found]);
    free((void *)entries);
    return *files ? count : -1;
}

static void sweep(const char *folder)
{
    DIR *directory = opendir(folder);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        struct phrase path = say("%s/%s", folder, entry->d_name);
        int held = is_run(entry) ? hold_if_abandoned(path.text) : -1;
        if (held >= 0) {
            unlink(path.text);
            close(held);
        }
    }
    closedir(directory);
}

/* A sweep can come between the file's creation and its lock. It unlinks only while it holds a lock
 * itself, so a file that still has its name once it is locked here is safe. */
static bool claim(struct run_file *file)
{
    struct stat status;
    file->lock = open_to_lock(file->path);
    if (file->lock < 0)
        return false;
    if (flock(file->lock, LOCK_EX | LOCK_NB) == 0 && stat(file->path, &status) == 0)
        return true;
    int cause = errno;
    close(file->lock);
    unlink(file->path);
    errno = cause;
    return false;
}

bool run_file_create(struct run_file *file, const char *folder, struct text *problem)
{
    sweep(folder);
    size_t length = problem->length;
    for (int try = 0; try < CREATE_TRIES; try++) {
        uint64_t id = sys_random();
        problem->bytes[problem->length = length] = '\0';
        snprintf(file->path, sizeof file->path, "%s/" STATE_RUN_PREFIX "%016" PRIx64, folder, id);
        file->state = state_open_or_create(file->path, problem);
        if (file->state && claim(file)) {
            file->state->run.id = id;
            return true;
        }
        if (file->state)
            state_close(file->state);
    }
    if (problem->length == length)
        say_problem(problem, "cannot create and lock a file for the run: %s", strerror(errno));
    return false;
}

void run_file_leave(const struct run_file *file)
{
    if (!has_members(file->lock))
        unlink(file->path);
    close(file->lock);
}
