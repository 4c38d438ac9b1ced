/* chaos SEED COUNT COMMAND...: keeps copies of COMMAND running, and at random moments sends them
 * COUNT SIGKILLs and COUNT SIGSTOPs. A copy is left alone until it closes its standard output to
 * say that it is storming. At the end all are stopped, and one more copy, with its last argument
 * changed to 100, must finish by itself. Its pid is printed. */
#include "../integration/programs/hazard.h"

#include <sys/prctl.h>

enum { MEMBERS = 8, PAUSE_MAX_US = 3000 };

struct member {
    pid_t pid;
    int output;
    bool stopped;
};

static struct member start(char **command)
{
    int ends[2];
    CHECK(!pipe2(ends, O_CLOEXEC));
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        execvp(command[0], command);
        _exit(1);
    }
    CHECK(child > 0 && !close(ends[1]));
    return (struct member){.pid = child, .output = ends[0]};
}

static bool is_storming(const struct member *member)
{
    return poll(&(struct pollfd){.fd = member->output}, 1, 0) == 1;
}

/* A member that has crashed or given up fails these. */
static void end(const struct member *member)
{
    int status;
    CHECK(!kill(member->pid, SIGKILL) && waitpid(member->pid, &status, 0) == member->pid);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    close(member->output);
}

static void stop(struct member *member)
{
    int status;
    CHECK(!kill(member->pid, SIGSTOP) && waitpid(member->pid, &status, WUNTRACED) == member->pid);
    CHECK(WIFSTOPPED(status));
    member->stopped = true;
}

int main(int argc, char **argv)
{
    CHECK(argc > 4);
    unsigned short seed[3] = {(unsigned short)strtol(argv[1], NULL, 10)};
    long kills = strtol(argv[2], NULL, 10);
    long stops = kills;
    struct member members[MEMBERS];
    for (int i = 0; i < MEMBERS; i++)
        members[i] = start(argv + 3);

    while (kills + stops > 0) {
        usleep((useconds_t)(nrand48(seed) % PAUSE_MAX_US));
        struct member *member = &members[nrand48(seed) % MEMBERS];
        if (!is_storming(member))
            continue;
        if (member->stopped) {
            CHECK(!kill(member->pid, SIGCONT));
            member->stopped = false;
        } else if (nrand48(seed) % (kills + stops) < kills) {
            end(member);
            *member = start(argv + 3);
            kills--;
        } else {
            stop(member);
            stops--;
        }
    }

    for (int i = 0; i < MEMBERS; i++)
        if (!members[i].stopped)
            stop(&members[i]);
    argv[argc - 1] = "100";
    pid_t last = start(argv + 3).pid;
    reap(last);
    printf("%d\n", last);
    for (int i = 0; i < MEMBERS; i++)
        end(&members[i]);
    return 0;
}
