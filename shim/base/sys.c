#include "sys.h"

#include "clock.h"
#include "hash.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/random.h>

int sys_open(const char *path, int flags, unsigned mode)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
                        mode);
}

void sys_close(int fd)
{
    int saved = errno;
    syscall(SYS_close, fd);
    errno = saved;
}

bool sys_fstat(int fd, struct stat *status)
{
    return syscall(SYS_fstat, fd, status) == 0;
}

size_t sys_read_file(const char *path, char *buffer, size_t capacity)
{
    int fd = sys_open(path, O_RDONLY, 0);
    long length = fd < 0 ? 0 : syscall(SYS_read, fd, buffer, capacity - 1);
    if (fd >= 0)
        sys_close(fd);
    length = length > 0 ? length : 0;
    buffer[length] = '\0';
    return (size_t)length;
}

uint64_t sys_random(void)
{
    /* Early in a boot the kernel has none to give, and the clock has to do. */
    uint64_t random = 0;
    syscall(SYS_getrandom, &random, sizeof random, GRND_NONBLOCK);
    return hash_pair(random, clock_now_ns());
}

static uint64_t signal_bit(int signal_number)
{
    return UINT64_C(1) << (signal_number - 1);
}

struct shield shield_raise(void)
{
    struct shield shield = {0};
    uint64_t fatal = signal_bit(SIGPIPE) | signal_bit(SIGXFSZ);
    uint64_t blocked = fatal | signal_bit(SIGTTOU); /* which would stop a background job */
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &shield.mask, sizeof fatal);
    if (shield.mask & fatal)
        syscall(SYS_rt_sigpending, &shield.pending, sizeof fatal);
    return shield;
}

void shield_lower(struct shield shield, bool failed)
{
    int saved = errno;
    uint64_t raised = saved == EPIPE   ? signal_bit(SIGPIPE)
                      : saved == EFBIG ? signal_bit(SIGXFSZ)
                                       : 0;
    /* One that was already pending is the program's, and ours has merged with it. */
    if (failed && raised & ~shield.pending)
        syscall(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &shield.mask, NULL, sizeof shield.mask);
    errno = saved;
}

const char *last_part_of(const char *path)
{
    const char *part = path;
    for (; *path; path++)
        if (*path == '/')
            part = path + 1;
    return part;
}

const char *entry_value(const char *entry, const char *name)
{
    for (; *name && *entry == *name; name++)
        entry++;
    return !*name && *entry == '=' ? entry + 1 : NULL;
}

const char *environment_value(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++) {
        const char *value = entry_value(*environment, name);
        if (value)
            return *value ? value : NULL;
    }
    return NULL;
}

uint64_t scan_number(const char **cursor)
{
    const uint64_t most = UINT64_C(1000000000000000000);
    uint64_t number = 0;
    for (; is_digit(**cursor); ++*cursor)
        number = min_u64(most, number * 10 + (uint64_t)(**cursor - '0'));
    return number;
}
