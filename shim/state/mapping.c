/* Makes, checks and maps state. */
#include "state.h"

#include "clock.h"
#include "hash.h"
#include "sys.h"
#include "version.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

enum { STAT_BLOCK_BYTES = 512 }; /* the unit of st_blocks, for which musl has no name */

#define STATE_MAGIC UINT64_C(0x7061637972746572) /* "retrycap" */

enum { OPEN_TRIES = 50 };

static struct state *fail(struct text *problem, const char *path, const char *cause, int error)
{
    text_add_foreign(problem, path, STATE_PATH_SIZE);
    text_add(problem, ": ");
    text_add(problem, cause ? cause : strerror(error));
    errno = error;
    return NULL;
}

enum grip { GRIP_NONE, GRIP_LOCK };

/* A mapping keeps the file open, and so keeps this kind of lock after the descriptor is closed. */
static struct state *map(int fd, enum grip grip)
{
    if (grip == GRIP_LOCK)
        syscall(SYS_fcntl, fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    int flags = fd < 0 ? MAP_SHARED | MAP_ANONYMOUS : MAP_SHARED;
    void *state = mmap(NULL, sizeof(struct state), PROT_READ | PROT_WRITE, flags, fd, 0);
    return state == MAP_FAILED ? NULL : state;
}

void state_close(struct state *state)
{
    int saved = errno;
    syscall(SYS_munmap, state, sizeof *state);
    errno = saved;
}

static void initialise(struct state *state)
{
    state->magic = STATE_MAGIC;
    state->version = STATE_VERSION;
    /* The id is logged, so the salt must not follow from it. */
    uint64_t random = sys_random();
    state->budget.salt = random;
    state->run.started_ns = clock_now_ns();
    state->run.id = hash_pair(random >> 48, state->run.started_ns ^ (uintptr_t)state);
}

struct state *state_anonymous(struct text *problem)
{
    struct state *state = map(-1, GRIP_NONE);
    if (!state)
        return fail(problem, "cannot map memory", NULL, errno);
    initialise(state);
    return state;
}

static uint64_t this_boot(void)
{
    char id[64];
    size_t length = sys_read_file("/proc/sys/kernel/random/boot_id", id, sizeof id);
    return length ? hash_bytes(id, length) : 0;
}

/* Touching a hole on a full file system would raise SIGBUS. */
static bool allocate(int fd)
{
    struct shield shield = shield_raise();
    bool allocated = syscall(SYS_fallocate, fd, 0, (off_t)0, (off_t)sizeof(struct state)) == 0;
    shield_lower(shield, !allocated);
    return allocated;
}

static const char *flaw_of(const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return "not a regular file";
    if (status->st_uid != (uid_t)syscall(SYS_geteuid))
        return "it belongs to another user";
    if (status->st_mode & (S_IWGRP | S_IWOTH))
        return "other users can write to it";
    if (status->st_size != sizeof(struct state))
        return "it has the wrong size for this version of retrycap; remove it";
    return NULL;
}

/* A file from before a reboot is removed, by whoever gets its lock while it still has its name. */
static struct state *map_checked(int fd, const char *path, enum grip grip, struct text *problem)
{
    struct stat status;
    if (!sys_fstat(fd, &status))
        return fail(problem, path, NULL, errno);
    const char *flaw = flaw_of(&status);
    if (flaw)
        return fail(problem, path, flaw, EPERM);
    bool whole = status.st_blocks * STAT_BLOCK_BYTES >= status.st_size || allocate(fd);
    struct state *state = whole ? map(fd, grip) : NULL;
    if (!state)
        return fail(problem, path, NULL, errno);

    bool known = state->magic == STATE_MAGIC && state->version == STATE_VERSION;
    uint64_t boot = this_boot();
    if (known && (state->boot == boot || !state->boot || !boot))
        return state;
    state_close(state);
    if (!known)
        return fail(problem, path, "it is from another version of retrycap, or damaged; remove it",
                    EPROTO);
    if (!syscall(SYS_flock, fd, LOCK_EX | LOCK_NB) && sys_fstat(fd, &status) && status.st_nlink)
        syscall(SYS_unlinkat, AT_FDCWD, path, 0);
    return fail(problem, path, "it dates from before a reboot", ENOENT);
}

static struct state *open_file(const char *path, enum grip grip, struct text *problem)
{
    clock_leave_namespace();
    int fd = sys_open(path, O_RDWR | O_NOFOLLOW, 0);
    if (fd < 0)
        return fail(problem, path, errno == ELOOP ? "it is a symbolic link" : NULL, errno);
    struct state *state = map_checked(fd, path, grip, problem);
    sys_close(fd);
    return state;
}

/* A process of a run may have become another user, whose file the run's user could not sweep. */
static bool is_own_folder(const char *folder)
{
    struct stat status;
    bool own = !syscall(SYS_newfstatat, AT_FDCWD, folder, &status, 0) &&
               (status.st_uid == (uid_t)syscall(SYS_geteuid) || status.st_mode & S_ISVTX);
    errno = ENOENT;
    return own;
}

/* Fills a file under a name of its own, then links it into place unless somebody else was first. */
static struct state *create(const char *path, enum grip grip)
{
    char draft[STATE_PATH_SIZE + 24];
    struct text name = text_in(draft, sizeof draft);
    text_add(&name, path);
    while (name.length && draft[name.length - 1] != '/')
        name.length--;
    draft[name.length] = '\0';
    if (grip == GRIP_LOCK && !is_own_folder(draft))
        return NULL;
    text_add(&name, ".draft-");
    text_add_digits(&name, sys_random(), 16, 16);

    int fd = sys_open(draft, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return NULL;
    syscall(SYS_fchmod, fd, S_IRUSR | S_IWUSR); /* whatever the umask */
    struct state *state = allocate(fd) ? map(fd, grip) : NULL;
    if (state) {
        initialise(state);
        state->boot = this_boot();
    }
    if (state && syscall(SYS_linkat, AT_FDCWD, draft, AT_FDCWD, path, 0)) {
        state_close(state);
        state = NULL;
    }
    int error = errno;
    syscall(SYS_unlinkat, AT_FDCWD, draft, 0);
    sys_close(fd);
    errno = error;
    return state;
}

static struct state *open_or_create(const char *path, enum grip grip, struct text *problem)
{
    size_t said = problem->length;
    for (int tries = 0; tries < OPEN_TRIES; tries++) {
        struct state *state = open_file(path, grip, problem);
        if (state || errno != ENOENT)
            return state;
        problem->bytes[problem->length = said] = '\0';
        state = create(path, grip);
        if (state)
            return state;
        if (errno != EEXIST)
            break;
        clock_sleep_until(clock_now_ns() + (tries ? MS_NS : 0));
    }
    return fail(problem, path, NULL, errno);
}

struct state *state_open(const char *path, struct text *problem)
{
    return open_file(path, GRIP_NONE, problem);
}

struct state *state_open_or_create(const char *path, struct text *problem)
{
    return open_or_create(path, GRIP_NONE, problem);
}

struct state *state_hold(const char *path, struct text *problem)
{
    return open_or_create(path, GRIP_LOCK, problem);
}

void state_join(struct state *state, const struct settings *settings)
{
    budget_join(&state->budget, settings, clock_now_ns());
    STORE(state->mode, settings->general.mode);
}
