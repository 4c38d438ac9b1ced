/* The log. Writing to it never blocks, kills or cancels the caller, keeps errno and holds no
 * descriptor; it is safe in a signal handler. A record that cannot be written is counted. */
#ifndef RETRYCAP_LOG_H
#define RETRYCAP_LOG_H

#include "core.h"
#include "state.h"

struct log {
    const struct settings *settings;
    struct state *run;     /* holds the run's id and its ledger */
    struct budget *budget; /* counts lost records */
    _Alignas(8) char program[PROGRAM_SIZE];
    uint64_t program_key;
};

/* Notes what standard error is now. Later it is written to only while it is still that. */
void log_note_stderr(char *const *environment);

/* The descriptor that a path such as /dev/stdout is a name for, or -1. */
int log_descriptor_named(const char *path);

/* `program` may be a path; its last part names the process in records. */
void log_open(struct log *log, const struct settings *settings, struct state *run,
              struct budget *budget, const char *program);

/* Logs and counts an attempt that has ended, or was refused (`result` has OUTCOME_NONE). */
void log_attempt(const struct log *log, const struct attempt *attempt, const struct result *result,
                 uint64_t now_ns);

/* The same for a first attempt that succeeded, when the log is a file. */
void log_success(const struct log *log, const struct attempt *attempt, uint64_t now_ns);

/* Corrects an attempt that has ended: a success taken back, or a failure that was fallback. */
void log_amend(const struct log *log, const struct attempt *attempt, const struct result *result,
               uint64_t now_ns);

/* Writes out all summaries and folded refusals. */
void log_flush(const struct log *log);

/* The `exit` record of the command `pid`. `signal_number` is 0 unless a signal ended the command.
 */
void log_exit(const struct log *log, uint32_t pid, int status, int signal_number);

/* One line on standard error, whatever `log` is set to, after "retrycap: ". */
void log_complain(const char *message);

/* What a refused caller is told: "retrycap: ", why, and whether to try again or give up. */
void explain_refusal(struct text *text, const struct attempt *attempt);

#endif
