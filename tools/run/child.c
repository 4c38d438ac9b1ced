#include "child.h"

#include "../command.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128 };

void child_prepare(struct child *child)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &child->inherited_mask);
    /* While SIGCHLD is ignored there is no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->inherited_sigchld);
}

void child_start(struct child *child, char *const *command)
{
    pid_t parent = getpid();
    child->pid = fork();
    if (child->pid != 0) {
        sigpending(&child->early);
        return;
    }

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_LAUNCHER_FAILED);
    sigaction(SIGCHLD, &child->inherited_sigchld, NULL);
    sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
    execvp(command[0], command);
    int cause = errno;
    bool is_shell_line = cause == ENOENT && !command[1] && strchr(command[0], ' ');
    command_error("cannot run %s: %s%s", command[0], strerror(cause),
                  is_shell_line ? "; a shell's command line goes after 'sh -c'" : "");
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

static bool asks_to_stop(int signal_number)
{
    return signal_number == SIGTSTP || signal_number == SIGTTIN || signal_number == SIGTTOU;
}

/* A terminal signals its whole foreground group, but tells only a session's leader of a hang-up. */
static bool came_to_the_group(const siginfo_t *info)
{
    int number = info->si_signo;
    if (info->si_code != SI_KERNEL)
        return false;
    if (number == SIGHUP || number == SIGCONT)
        return getsid(0) != getpid();
    return number == SIGINT || number == SIGQUIT || number == SIGWINCH || asks_to_stop(number);
}

static void pass_on(struct child *child, const siginfo_t *info)
{
    bool early = sigismember(&child->early, info->si_signo);
    sigdelset(&child->early, info->si_signo);
    if (info->si_code <= SI_USER && (info->si_pid == child->pid || info->si_pid == getpid()))
        return;
    if (!early && came_to_the_group(info) && getpgid(child->pid) == getpgrp())
        return;
    if (info->si_code == SI_QUEUE)
        sigqueue(child->pid, info->si_signo, info->si_value);
    else
        kill(child->pid, info->si_signo);
}

/* Takes the signal's default action now. */
static void suffer(int signal_number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    signal(signal_number, SIG_DFL);
    kill(getpid(), signal_number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

static bool is_pending(int signal_number)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, signal_number);
}

struct ending child_wait(struct child *child)
{
    sigset_t all;
    sigfillset(&all);
    bool stop_asked = false;
    int stopped_by = 0;
    for (;;) {
        siginfo_t info;
        int number = sigwaitinfo(&all, &info);
        if (number > 0 && number != SIGCHLD)
            pass_on(child, &info);
        stop_asked = asks_to_stop(number) || (stop_asked && number != SIGCONT);

        /* Any child, because the first process of a container inherits its orphans. */
        int status;
        for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
            if (pid != child->pid)
                continue;
            if (WIFEXITED(status))
                return (struct ending){.status = WEXITSTATUS(status)};
            if (WIFSIGNALED(status))
                return (struct ending){SIGNAL_STATUS_BASE + WTERMSIG(status), WTERMSIG(status)};
            stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
        }

        /* The shell waits for us, so we stop once the child has. Not if it alone was sent SIGSTOP:
         * whoever did that will wake it alone. */
        if (stopped_by && (stop_asked || stopped_by == SIGTSTP) && !is_pending(SIGCONT)) {
            suffer(stopped_by);
            stop_asked = false;
            stopped_by = 0;
        }
    }
}

int child_end_alike(struct ending ending)
{
    if (ending.signal_number) {
        prctl(PR_SET_DUMPABLE, 0); /* our core file would replace the child's */
        suffer(ending.signal_number);
    }
    return ending.status;
}
