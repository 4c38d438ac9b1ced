/* The one mapping that holds all state, anonymous or in a file. A file is complete before it has a
 * name, and is used only if its owner, mode, size and version are right. No descriptor is kept. */
#ifndef RETRYCAP_STATE_H
#define RETRYCAP_STATE_H

#include "ledger.h"
#include "text.h"

/* In the state folder: "budget-NAME" for a named budget, "run-ID" for a `retrycap run`. */
#define STATE_BUDGET_PREFIX "budget-"
#define STATE_RUN_PREFIX "run-"

/* How a run's processes find its state file, and a bare preload's children its start. */
#define RUN_VARIABLE "RETRYCAP_RUN"
#define STARTED_VARIABLE "RETRYCAP_STARTED"
/* DEVICE:INODE of a run's log, if that is one of its descriptors other than 2. */
#define STREAM_VARIABLE "RETRYCAP_STREAM"
/* Marks a complaint that an ancestor has already made. */
#define COMPLAINED_VARIABLE "RETRYCAP_COMPLAINED"

enum { STATE_PATH_SIZE = FILE_PATH_SIZE + NAME_SIZE + 32 };

struct state {
    uint64_t magic;
    uint32_t version;
    _Atomic uint32_t mode;      /* enum mode, as the newest member has it; for `retrycap status` */
    uint64_t boot;              /* a hash of the boot id: times mean nothing after a reboot */
    uint32_t pid;               /* of the process that began the run; else 0 */
    char program[PROGRAM_SIZE]; /* what it runs; may lack a NUL */
    char joined[NAME_SIZE];     /* the named budget that a run draws on; may lack a NUL */
    struct run run;
    struct budget budget;
    struct ledger ledger;
};

/* All of these return NULL or false on failure, after adding the cause to `problem`. */

/* Fresh state that this process shares with its forks alone. */
struct state *state_anonymous(struct text *problem);

/* Maps an existing file. errno is ENOENT if, and only if, there is none. */
struct state *state_open(const char *path, struct text *problem);

/* Maps the file, which is created if it is missing or dates from before a reboot. */
struct state *state_open_or_create(const char *path, struct text *problem);

/* The same, and the file has a read lock (F_OFD_GETLK shows it) for as long as this process or a
 * fork of it has it mapped. It is not created in another user's folder: errno is then ENOENT. */
struct state *state_hold(const char *path, struct text *problem);

void state_close(struct state *state);

/* Adds the state folder's path to `path`. It is created if missing, and refused if another user
 * could replace files in it. */
bool state_folder(const struct settings *settings, struct text *path, struct text *problem);

/* The same for the file in it that holds the budget which the settings name. */
bool state_named_path(const struct settings *settings, struct text *path, struct text *problem);

/* state_open_or_create() on the file of settings->budget. */
struct state *state_open_named(const struct settings *settings, struct text *problem);

/* Calls budget_join(), and notes the member's mode. */
void state_join(struct state *state, const struct settings *settings);

/* False if the file is not named as a run's is. */
bool state_run_id(const char *path, uint64_t *id);

/* state_hold() for a process of a run. It may have outlived `retrycap run` and the file, which is
 * then made again, with no `pid`. */
struct state *state_open_run(const char *path, struct text *problem);

/* Names a new run after this process and `program`, and joins its budget, or `named` if not NULL.
 */
void state_begin_run(struct state *run, struct state *named, const struct settings *settings,
                     const char *program);

/* Whether the run joined this named budget with this rate and burst. */
bool state_run_has_asked(const struct state *run, const struct settings *settings);

#endif
