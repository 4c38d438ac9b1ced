/* Takes an attempt through the core and the log, in real time. */
#include "thread.h"

static void flush_if_exiting(void)
{
    if (UNLIKELY(LOAD(host.exiting)))
        host_flush();
}

static void report(const struct attempt *attempt, const struct result *result, uint64_t now_ns)
{
    log_attempt(&host.log, attempt, result, now_ns);
    flush_if_exiting();
}

static bool goes(const struct attempt *attempt, uint64_t now_ns)
{
    if (attempt->verdict.decision != DECISION_REFUSED)
        return true;
    report(attempt, &(struct result){.outcome = OUTCOME_NONE}, now_ns);
    return false;
}

bool gate_judge(struct attempt *attempt, struct caller caller)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t patience_ns = caller.patience_ns;
    uint64_t until_ns;
    while ((until_ns = core_judge(&host.core, attempt, patience_ns, now_ns))) {
        /* Another preload may have stopped the clock. */
        bool slept = clock_sleep_until(until_ns);
        now_ns = max_u64(clock_now_ns(), slept ? until_ns : now_ns);
        /* A signal may be a socket caller's own time-out. libcurl carries on through signals. */
        if (!slept && caller.fd >= 0)
            patience_ns = 0;
    }
    if (goes(attempt, now_ns))
        return true;
    pace_refusal(attempt, caller);
    return false;
}

bool gate_resend(struct attempt *attempt)
{
    gate_settle(attempt, &(struct result){.outcome = OUTCOME_AMBIGUOUS,
                                          .error = ERROR_LOST_REPLY,
                                          .provisional = true});
    uint64_t now_ns = clock_now_ns();
    core_resend(&host.core, attempt, now_ns);
    return goes(attempt, now_ns);
}

APART FLAT void gate_settle_at(struct attempt *attempt, const struct result *result,
                               uint64_t now_ns)
{
    /* After a fork, the attempts that were under way are the parent's to settle. */
    if (UNLIKELY(attempt->process != host.core.process))
        return;
    core_settle(&host.core, attempt, result, now_ns);
    if (outcome_is_good(result->outcome) && attempt->subject.place.kind == KIND_REQUEST)
        thread.refused_ns = 0;
    report(attempt, result, now_ns);
}

void gate_settle(struct attempt *attempt, const struct result *result)
{
    gate_settle_at(attempt, result, clock_now_ns());
}

COLD void gate_cancel(struct attempt *attempt)
{
    gate_settle(attempt, &(struct result){.outcome = OUTCOME_UNKNOWN});
}

void gate_succeed(struct attempt *attempt)
{
    if (UNLIKELY(attempt->process != host.core.process))
        return;
    uint64_t now_ns = clock_now_ns();
    core_succeed(&host.core, attempt, now_ns);
    thread.refused_ns = 0;
    if (UNLIKELY(host.log.settings->log == LOG_FILE)) {
        log_success(&host.log, attempt, now_ns);
        flush_if_exiting();
    }
}

void gate_confirm(struct attempt *attempt)
{
    if (UNLIKELY(attempt->unproven))
        core_confirm(&host.core, attempt, clock_now_ns());
}

COLD void gate_take_back(struct attempt *attempt, const struct result *result)
{
    if (attempt->process != host.core.process)
        return;
    uint64_t now_ns = clock_now_ns();
    core_take_back(&host.core, attempt, result, now_ns);
    log_amend(&host.log, attempt, result, now_ns);
}
