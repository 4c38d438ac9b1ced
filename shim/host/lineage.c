/* Reads this process's command and ancestors from /proc, the first time that a call fails. */
#include "host.h"

#include "hash.h"
#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>

enum { STAT_PARENT = 4, STAT_STARTED = 22 };

static struct lineage known;
static _Atomic enum { UNREAD, BEING_READ, READ } progress;

struct process {
    char program[16];
    char state;
    uint32_t parent;
    uint64_t started; /* in clock ticks since boot */
};

static bool read_process(uint32_t pid, struct process *process)
{
    char path[32];
    char stat[512];
    struct text text = text_in(path, sizeof path);
    text_add(&text, "/proc/");
    text_add_number(&text, pid);
    text_add(&text, "/stat");

    /* "PID (NAME) STATE ...", where the name may hold anything. */
    size_t close = sys_read_file(path, stat, sizeof stat);
    while (close && stat[close] != ')')
        close--;
    size_t open = 0;
    while (open < close && stat[open] != '(')
        open++;
    if (open == close || !stat[close + 1])
        return false;
    stat[close] = '\0';
    *process = (struct process){.state = stat[close + 2]};
    text = text_in(process->program, sizeof process->program);
    text_add(&text, stat + open + 1);

    int field = 2;
    for (const char *cursor = stat + close + 1; *cursor && field < STAT_STARTED;) {
        if (*cursor++ != ' ')
            continue;
        if (++field == STAT_PARENT)
            process->parent = (uint32_t)scan_number(&cursor);
        else if (field == STAT_STARTED)
            process->started = scan_number(&cursor);
    }
    return field == STAT_STARTED;
}

static uint64_t hash_command(void)
{
    char chunk[512];
    long length = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", chunk, sizeof chunk);
    uint64_t hash = hash_bytes(chunk, length > 0 ? (size_t)length : 0);
    int fd = sys_open("/proc/self/cmdline", O_RDONLY, 0);
    if (fd < 0)
        return host.core.process;
    while ((length = syscall(SYS_read, fd, chunk, sizeof chunk)) > 0)
        hash = hash_pair(hash, hash_bytes(chunk, (size_t)length));
    sys_close(fd);
    return hash;
}

static void read_lineage(struct lineage *lineage)
{
    struct stat space = {0};
    syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &space, 0);
    *lineage = (struct lineage){.command = hash_command(), .pid_space = (uint32_t)space.st_ino};

    /* The pid as this /proc numbers it, which is not getpid() if it is another namespace's. */
    char self[16] = "";
    const char *cursor = self;
    syscall(SYS_readlinkat, AT_FDCWD, "/proc/self", self, sizeof self - 1);
    lineage->pid = (uint32_t)scan_number(&cursor);

    uint64_t tick_ns = SECOND_NS / max_u64(1, getauxval(AT_CLKTCK));
    uint64_t since_boot_ns = clock_read_ns(CLOCK_BOOTTIME);
    uint64_t now_ns = clock_now_ns();
    struct ancestor *ancestors = lineage->ancestors;
    struct process process;
    for (uint32_t pid = lineage->pid;
         pid && lineage->depth < ANCESTRY_MAX && read_process(pid, &process);
         pid = process.parent) {
        if (!lineage->depth)
            lineage->started = process.started;
        for (size_t i = lineage->depth++; i > 0; i--)
            ancestors[i] = ancestors[i - 1];
        ancestors[0].id = (uint32_t)hash_pair(pid, process.started);
        ancestors[0].started_ns = excess(now_ns + (process.started + 1) * tick_ns, since_boot_ns);
        memcpy(ancestors[0].program, process.program, sizeof process.program);
    }
}

const struct lineage *lineage_of_process(const struct core *core, struct lineage *scratch)
{
    (void)core;
    if (atomic_load(&progress) == READ)
        return &known;
    int saved = errno;
    __typeof__(+progress) unread = UNREAD;
    read_lineage(scratch);
    if (CAS(progress, &unread, BEING_READ)) {
        known = *scratch;
        atomic_store(&progress, READ);
    }
    errno = saved;
    return scratch;
}

void lineage_forget(void)
{
    STORE(progress, UNREAD);
}

bool process_has_exited(const struct core *core, uint32_t pid, uint32_t pid_space, uint64_t started)
{
    /* The core has asked for the lineage first. A pid means nothing in another namespace. */
    (void)core;
    if (atomic_load(&progress) != READ || pid_space != known.pid_space)
        return false;
    if (pid == known.pid)
        return true; /* it has executed this program */
    int saved = errno;
    struct process process;
    errno = 0;
    bool found = read_process(pid, &process);
    bool exited = found ? process.started != started || process.state == 'Z' || process.state == 'X'
                        : errno == ENOENT || errno == ESRCH;
    errno = saved;
    return exited;
}
