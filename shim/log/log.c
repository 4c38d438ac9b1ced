/* Decides what is counted, folded and written for each attempt. */
#include "parts.h"

#include "clock.h"
#include "hash.h"
#include "sys.h"

#include <errno.h>
#include <string.h>

enum { UNFOLDED_REFUSALS = 10 };

#define SUMMARY_NS (10 * SECOND_NS)

void log_open(struct log *log, const struct settings *settings, struct state *run,
              struct budget *budget, const char *program)
{
    *log = (struct log){.settings = settings, .run = run, .budget = budget};
    struct text text = text_in(log->program, sizeof log->program);
    text_add(&text, last_part_of(program));
    log->program_key = hash_bytes(text.bytes, text.length);
    if (settings->log == LOG_FILE)
        sink_note_path(settings->log_path);
}

COLD static void write_record(const struct log *log, const struct attempt *attempt,
                              const struct result *result, bool amends, uint64_t now_ns)
{
    const struct verdict *verdict = &attempt->verdict;
    if (log->settings->log == LOG_STDERR && !is_worth_a_line(verdict, result, amends))
        return;

    int saved = errno;
    struct record record = {.wall_ns = clock_wall_ns(),
                            .call = attempt->call,
                            .step = attempt->step,
                            .duration_ns = excess(now_ns, attempt->began_ns),
                            .count = 1,
                            .pid = (uint32_t)syscall(SYS_getpid),
                            .amends = amends,
                            .verdict = *verdict,
                            .result = *result,
                            .subject.place = attempt->subject.place};
    memcpy(record.program, log->program, PROGRAM_SIZE);
    if (record.subject.place.kind == KIND_REQUEST) {
        memcpy(record.subject.method, attempt->subject.method, METHOD_SIZE);
        redact_path(record.subject.path, attempt->subject.path);
    }

    uint64_t group = verdict->series ? verdict->series : attempt->destination_key;
    bool floods = is_refusal(verdict, amends) && verdict->refusals > UNFOLDED_REFUSALS &&
                  !outcome_is_good(result->outcome);
    if (log->settings->log == LOG_STDERR) {
        readable_attempt(log, &record, now_ns);
    } else if (!floods || !fold_record(log, &record, group, now_ns)) {
        /* A series reads in order: what was folded goes before the attempt that follows it. */
        if (!floods && verdict->series && LOAD(log->run->ledger.folds_due_ns))
            folds_write(log, now_ns, FOLD_NS, verdict->series);
        json_attempt(log, &record);
    }
    errno = saved;
}

COLD static void write_what_is_due(const struct log *log, uint64_t now_ns)
{
    int saved = errno;
    struct ledger *ledger = &log->run->ledger;
    uint64_t due_ns = LOAD(ledger->summary_due_ns);
    if (now_ns >= due_ns && CAS(ledger->summary_due_ns, &due_ns, now_ns + SUMMARY_NS) && due_ns)
        tallies_write(log, now_ns);
    due_ns = LOAD(ledger->folds_due_ns);
    if (due_ns && now_ns >= due_ns)
        folds_write(log, now_ns, FOLD_NS, 0);
    errno = saved;
}

static void keep_up(const struct log *log, uint64_t now_ns)
{
    const struct ledger *ledger = &log->run->ledger;
    uint64_t folds_due_ns = LOAD(ledger->folds_due_ns);
    if (UNLIKELY(now_ns >= LOAD(ledger->summary_due_ns) ||
                 (folds_due_ns && now_ns >= folds_due_ns)))
        write_what_is_due(log, now_ns);
}

static enum total successes_of(const struct attempt *attempt)
{
    return attempt->verdict.depth ? TOTAL_RETRY_SUCCESSES : TOTAL_FIRST_ATTEMPT_SUCCESSES;
}

APART FLAT static void count(const struct log *log, const struct attempt *attempt,
                             enum outcome outcome, uint64_t now_ns)
{
    struct tally *tally = tally_of(log, attempt, now_ns);
    enum decision decision = attempt->verdict.decision;
    enum total retries = decision == DECISION_REFUSED ? TOTAL_RETRIES_REFUSED : TOTAL_RETRIES_SENT;
    ADD(tally->totals[attempt->verdict.depth ? retries : TOTAL_CALLS], 1);
    if (decision == DECISION_WOULD_REFUSE)
        ADD(tally->totals[TOTAL_WOULD_REFUSE], 1);
    if (outcome_is_good(outcome))
        ADD(tally->totals[successes_of(attempt)], 1);
    else
        ADD(tally->usage.repeats, 1);
    keep_up(log, now_ns);
}

void log_success(const struct log *log, const struct attempt *attempt, uint64_t now_ns)
{
    struct tally *tally = tally_of(log, attempt, now_ns);
    ADD(tally->totals[TOTAL_CALLS], 1);
    ADD(tally->totals[TOTAL_FIRST_ATTEMPT_SUCCESSES], 1);
    keep_up(log, now_ns);
}

void log_attempt(const struct log *log, const struct attempt *attempt, const struct result *result,
                 uint64_t now_ns)
{
    bool failed = outcome_is_failure(result->outcome);
    if (UNLIKELY(failed) && attempt->silent)
        return;
    if (UNLIKELY(failed || attempt->verdict.depth || attempt->verdict.decision != DECISION_SENT) &&
        log->settings->log != LOG_OFF)
        write_record(log, attempt, result, false, now_ns);
    if (log->settings->log == LOG_FILE)
        count(log, attempt, result->outcome, now_ns);
}

void log_amend(const struct log *log, const struct attempt *attempt, const struct result *result,
               uint64_t now_ns)
{
    if (log->settings->log != LOG_OFF)
        write_record(log, attempt, result, true, now_ns);
    if (log->settings->log != LOG_FILE)
        return;
    struct tally *tally = tally_of(log, attempt, now_ns);
    if (result->outcome != OUTCOME_FALLBACK)
        ADD(tally->totals[successes_of(attempt)], -1);
    else if (!attempt->verdict.depth)
        ADD(tally->totals[TOTAL_CALLS], -1);
}

void log_flush(const struct log *log)
{
    if (log->settings->log != LOG_FILE || !LOAD(log->run->ledger.summary_due_ns))
        return;
    int saved = errno;
    uint64_t now_ns = clock_now_ns();
    folds_write(log, now_ns, 0, 0);
    tallies_write(log, now_ns);
    errno = saved;
}
