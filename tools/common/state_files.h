/* The files in a state folder. `retrycap run` holds one kind of lock on its file, and the run's
 * processes, which may outlive it, another. A file with neither is abandoned. */
#ifndef RETRYCAP_COMMON_STATE_FILES_H
#define RETRYCAP_COMMON_STATE_FILES_H

#include "state.h"

struct state_file {
    bool is_run;
    char name[NAME_SIZE]; /* the budget's name or the run's id, without the prefix */
    char path[STATE_PATH_SIZE];
};

/* Lists named budgets, then live runs, each by name, in an array to free(). Returns how many, or
 * -1 with errno set. */
int state_files_list(const char *folder, struct state_file **files);

struct run_file {
    struct state *state;
    int lock; /* a descriptor, closed on exec */
    char path[STATE_PATH_SIZE];
};

/* Removes abandoned files, but never that of a run that is starting. Then creates and
 * locks the file of a new run, which is named after state->run.id. */
bool run_file_create(struct run_file *file, const char *folder, struct text *problem);

/* Removes the file, unless some of the run's processes are still there. */
void run_file_leave(const struct run_file *file);

#endif
