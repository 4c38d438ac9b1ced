/* The files in a state folder. A run holds a lock on its file for as long as it lives, so a file
 * whose lock is free was left by a run that was killed. */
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

/* Removes the files of killed runs, but never that of a run that is starting. Then creates and
 * locks the file of a new run, which is named after state->run.id. */
bool run_file_create(struct run_file *file, const char *folder, struct text *problem);
void run_file_remove(const struct run_file *file);

#endif
