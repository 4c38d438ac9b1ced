/* From the outcome of an attempt to what is remembered of it. */
#include "parts.h"

#define FALLBACK_WITHIN_NS SECOND_NS

static void end_failure(struct core *core, const struct attempt *attempt, struct call *call,
                        uint64_t now_ns)
{
    struct series *series = series_of(core, attempt);
    if (series)
        STORE(series->usage.seen_ns, 0);
    call_end(call, now_ns);
}

/* False if the success does not count yet. While a peer resets what it accepts, connecting proves
 * nothing, and would make a first attempt of every retry that another thread began meanwhile. */
COLD static bool recover(struct core *core, const struct attempt *attempt, struct call *call,
                         bool provisional, uint64_t now_ns)
{
    if (provisional && LOAD(call->taken_back) && attempt->subject.place.kind == KIND_CONNECT) {
        uint64_t none = 0;
        CAS(call->connected_ns, &none, now_ns);
        return false;
    }
    end_failure(core, attempt, call, now_ns);
    return true;
}

static bool was_retry(const struct attempt *attempt)
{
    return UNLIKELY(attempt->verdict.depth) && attempt->verdict.payer != PAYER_FREE;
}

__attribute__((always_inline)) static inline void
succeed(struct core *core, struct attempt *attempt, struct destination *destination,
        const struct result *result, uint64_t now_ns)
{
    struct call *call = call_failing(core->budget, attempt, now_ns);
    attempt->banked = 0;
    attempt->earned_milli = 0;
    attempt->unproven =
        UNLIKELY(call) && !recover(core, attempt, call, result->provisional, now_ns);
    if (attempt->unproven)
        return;
    if (UNLIKELY(LOAD(destination->failures_in_a_row) | LOAD(destination->breaker_until_ns)))
        breaker_close(destination);
    if (was_retry(attempt))
        return;
    attempt->banked = bank_deposit(core->budget, attempt, false, now_ns);
    if (result->outcome == OUTCOME_SUCCESS)
        attempt->earned_milli = tokens_earn(core->budget, destination, attempt);
}

/* These two statuses are a gateway's way to say that it lost the reply. */
static bool may_have_been_applied(const struct result *result)
{
    enum { BAD_GATEWAY = 502, GATEWAY_TIMEOUT = 504 };
    return result->outcome == OUTCOME_AMBIGUOUS || result->status == BAD_GATEWAY ||
           result->status == GATEWAY_TIMEOUT;
}

static void remember(struct series *series, struct attempt *attempt, const struct result *result,
                     uint64_t failed_ns)
{
    STORE(series->outcome, (uint8_t)result->outcome);
    STORE(series->error_number, result->error_number);
    STORE(series->last_key, salted_key(attempt));
    if (may_have_been_applied(result) && !SWAP(series->maybe_applied, true))
        STORE(series->applied_key, salted_key(attempt));
    attempt->told = 0;
    if (result->retry_after_ns && result->outcome == OUTCOME_THROTTLED)
        attempt->told = waits_note_retry_after(
            series, min_u64(result->retry_after_ns, attempt->policy->window_ns), failed_ns);
    STORE(series->quiet_ns, failed_ns);
    STORE(series->failed_ns, failed_ns);
}

COLD static void fail(struct core *core, struct attempt *attempt, const struct result *result,
                      bool taken_back, uint64_t now_ns)
{
    struct budget *budget = core->budget;
    struct destination *destination = destination_of(core, attempt, now_ns);
    struct verdict *verdict = &attempt->verdict;
    if (attempt->stage == STAGE_PLAIN) {
        *verdict =
            (struct verdict){.tokens_milli = (uint32_t)bucket_level(&budget->bucket, now_ns)};
        attempt->stage = STAGE_JUDGED;
        attempt->turn_ns = 0;
    }
    attempt->silent = !verdict->depth && attempt->subject.place.kind == KIND_CONNECT &&
                      bank_expects_fallback(budget, attempt, now_ns);
    if (!attempt->silent)
        count_attempt(core, destination, COUNTER_FAILURES);
    if (verdict->decision != DECISION_SENT)
        return;

    STORE(destination->error_number, result->error_number);
    if (result->outcome != OUTCOME_PERMANENT && !result->provisional)
        breaker_note_failure(destination, attempt->policy, now_ns);

    struct call *call = call_fail(budget, attempt, now_ns);
    struct series *series = series_claim(core, attempt, now_ns);
    bool goes_on = series_is_live(series, call, attempt->policy, now_ns) ||
                   (taken_back && verdict->series && verdict->series == LOAD(series->id));
    if (!goes_on)
        series_restart(core, series, attempt);
    /* A retry was counted when it was charged, unless the call has been ended since. */
    if (!verdict->depth)
        ADD(call->sent, 1);
    else if (!LOAD(call->sent))
        STORE(call->sent, verdict->depth + 1);
    STORE(call->taken_back, taken_back);
    job_enrol(core, series, attempt->call, now_ns);
    remember(series, attempt, result, LOAD(call->failed_ns));
    if (!verdict->series)
        verdict->series = LOAD(series->id);
}

static void land(struct destination *destination, uint64_t now_ns)
{
    /* It starts again from 0 if the destination was evicted, or the attempt given up for lost. */
    if (UNLIKELY(ADD(destination->in_flight, -1) <= 0))
        ADD(destination->in_flight, 1);
    STORE(destination->active_ns, now_ns);
}

void core_succeed(struct core *core, struct attempt *attempt, uint64_t now_ns)
{
    struct destination *destination = destination_of(core, attempt, now_ns);
    land(destination, now_ns);
    succeed(core, attempt, destination, &(struct result){.outcome = OUTCOME_SUCCESS}, now_ns);
}

void core_settle(struct core *core, struct attempt *attempt, const struct result *result,
                 uint64_t now_ns)
{
    struct destination *destination = destination_of(core, attempt, now_ns);
    if (attempt->verdict.decision == DECISION_SENT) {
        land(destination, now_ns);
        if (attempt->stage != STAGE_PLAIN)
            waits_end_turn(destination, attempt);
    }
    if (outcome_is_good(result->outcome))
        succeed(core, attempt, destination, result, now_ns);
    else if (outcome_is_failure(result->outcome))
        fail(core, attempt, result, false, now_ns);
}

COLD void core_confirm(struct core *core, struct attempt *attempt, uint64_t now_ns)
{
    if (attempt->unproven)
        succeed(core, attempt, destination_of(core, attempt, now_ns),
                &(struct result){.outcome = OUTCOME_SUCCESS}, now_ns);
}

void core_take_back(struct core *core, struct attempt *attempt, const struct result *result,
                    uint64_t now_ns)
{
    struct destination *destination = destination_of(core, attempt, now_ns);
    bank_undo(core->budget, attempt);
    tokens_take_earned(destination, attempt->earned_milli);
    STORE(destination->active_ns, now_ns);
    fail(core, attempt, result, true, now_ns);
}

bool core_forget(struct core *core, uint64_t destination_key, struct attempt *attempt,
                 uint64_t now_ns)
{
    struct budget *budget = core->budget;
    struct destination *destination =
        table_find(TABLE(budget->destination_keys, budget->destinations), destination_key);
    if (!destination)
        return false;
    struct place place;
    place_load(&place, &destination->place);
    size_t host_length = 0;
    while (place.host[host_length])
        host_length++;
    *attempt = (struct attempt){.began_ns = now_ns, .stage = STAGE_JUDGED};
    core_aim(core, attempt, KIND_CONNECT, place.host, host_length, place.port);
    attempt->call = hash_pair(budget->salt, destination_key);

    struct call *call = call_failing(budget, attempt, now_ns);
    const struct series *series = series_of(core, attempt);
    if (!series || excess(now_ns, max_u64(LOAD(series->usage.seen_ns), LOAD(series->failed_ns))) >
                       FALLBACK_WITHIN_NS)
        return false;
    attempt->step = LOAD(series->step);
    attempt->verdict.series = LOAD(series->id);
    attempt->verdict.depth = LOAD(series->usage.repeats);
    bool news = call && (attempt->verdict.depth || !bank_expects_fallback(budget, attempt, now_ns));
    if (call)
        end_failure(core, attempt, call, now_ns);
    /* Banked like a success, for threads that try the dead address before this one moves on. */
    bank_deposit(budget, attempt, true, now_ns);
    breaker_close(destination);
    return news;
}
