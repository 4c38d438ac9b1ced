/* What the files of the log offer one another. */
#ifndef RETRYCAP_LOG_PARTS_H
#define RETRYCAP_LOG_PARTS_H

#include "log.h"

#define FOLD_NS SECOND_NS

/* sink.c. Each makes one write, is true if that took the whole line, and may change errno. */
bool sink_file(const char *path, const struct text *line);
bool sink_stderr(const struct text *line);

/* For a path such as /dev/stdout, notes which file that is. */
void sink_note_path(const char *path);

/* loss.c. Speaks once in a process, if `error` will last. `line` is empty room, lent to spare the
 * stack. */
void loss_tell(const char *path, int error, struct text line);

static inline bool is_refusal(const struct verdict *verdict, bool amends)
{
    return verdict->decision != DECISION_SENT && !amends;
}

/* Whether the default log would show it. */
static inline bool is_worth_a_line(const struct verdict *verdict, const struct result *result,
                                   bool amends)
{
    return is_refusal(verdict, amends) || (verdict->depth && outcome_is_failure(result->outcome));
}

/* redact.c */
void redact_path(char redacted[URL_PATH_SIZE], const char *path);

/* json.c. Each writes one record, or counts it as lost. */
void json_attempt(const struct log *log, const struct record *record);
void json_summary(const struct log *log, const struct place *place, const char *program,
                  const int64_t totals[TOTAL_COUNT], uint64_t span_ns);

/* explain.c: why a verdict is a refusal, and whether to try again */
void explain_cause(struct text *text, const struct verdict *verdict);

/* readable.c */
void readable_attempt(const struct log *log, const struct record *record, uint64_t now_ns);

/* fold.c. fold_record() is false if the record must be written after all. */
bool fold_record(const struct log *log, const struct record *record, uint64_t group,
                 uint64_t now_ns);
void folds_write(const struct log *log, uint64_t now_ns, uint64_t older_than_ns,
                 uint32_t or_series);

/* tally.c */
struct tally *tally_of(const struct log *log, const struct attempt *attempt, uint64_t now_ns);
void tallies_write(const struct log *log, uint64_t now_ns);

#endif
