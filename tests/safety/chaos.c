/* chaos SEED COUNT COMMAND...: keeps copies of COMMAND running, and at random moments sends them
 * COUNT SIGKILLs and COUNT SIGSTOPs. Then it stops them all, and one more copy, with its last
 * argument changed to 100, must finish by itself. */
#include "../integration/programs/hazard.h"

#include <sys/prctl.h>

enum { MEMBERS = 4, PAUSE_MAX_US = 4000 };

static pid_t start(char **command)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(command[0], command);
        _exit(1);
    }
    CHECK(child > 0);
    return child;
}

/* A member that has crashed or given up fails these. */
static void end(pid_t member)
{
    int status;
    CHECK(!kill(member, SIGKILL) && waitpid(member, &status, 0) == member);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void stop(pid_t member)
{
    int status;
    CHECK(!kill(member, SIGSTOP) && waitpid(member, &status, WUNTRACED) == member);
    CHECK(WIFSTOPPED(status));
}

int main(int argc, char **argv)
{
    CHECK(argc > 4);
    unsigned short seed[3] = {(unsigned short)strtol(argv[1], NULL, 10)};
    long kills = strtol(argv[2], NULL, 10);
    long stops = kills;
    pid_t members[MEMBERS];
    bool stopped[MEMBERS] = {false};
    for (int i = 0; i < MEMBERS; i++)
        members[i] = start(argv + 3);

    while (kills + stops > 0) {
        usleep((useconds_t)(nrand48(seed) % PAUSE_MAX_US));
        long i = nrand48(seed) % MEMBERS;
        if (stopped[i]) {
            CHECK(!kill(members[i], SIGCONT));
            stopped[i] = false;
        } else if (nrand48(seed) % (kills + stops) < kills) {
            end(members[i]);
            members[i] = start(argv + 3);
            kills--;
        } else {
            stop(members[i]);
            stopped[i] = true;
            stops--;
        }
    }

    for (int i = 0; i < MEMBERS; i++)
        if (!stopped[i])
            stop(members[i]);
    argv[argc - 1] = "100";
    pid_t last = start(argv + 3);
    reap(last);
    printf("%d\n", last);
    for (int i = 0; i < MEMBERS; i++)
        end(members[i]);
    return 0;
}
