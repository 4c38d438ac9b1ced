/* Runs a command so that whoever started us can hardly tell that we stand in between. It shares our
 * streams and process group, inherits signal dispositions and the mask as we got them, gets the
 * signals that are sent to us, and is killed if we are. */
#ifndef RETRYCAP_RUN_CHILD_H
#define RETRYCAP_RUN_CHILD_H

#include <signal.h>
#include <sys/types.h>

/* As env and timeout have them. */
enum { EXIT_LAUNCHER_FAILED = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

struct child {
    pid_t pid;
    sigset_t inherited_mask;
    sigset_t early; /* signals that came before there was a child to get them too */
    struct sigaction inherited_sigchld;
};

struct ending {
    int status;        /* 128 + the signal, if there was one */
    int signal_number; /* or 0 */
};

/* From here on no signal but SIGKILL ends this process: they are kept for the child. */
void child_prepare(struct child *child);

/* Sets child->pid, which is -1 if it could not fork. */
void child_start(struct child *child, char *const *command);

struct ending child_wait(struct child *child);

/* Dies of the signal that the child died of, or else returns the status to exit with. */
int child_end_alike(struct ending ending);

#endif
