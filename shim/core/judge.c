/* From a hook's description of an attempt to a verdict. */
#include "parts.h"

static void next_step(struct core *core, struct attempt *attempt)
{
    attempt->step = ADD(core->steps, 1) + 1;
}

static void depart(struct destination *destination, uint64_t now_ns)
{
    ADD(destination->in_flight, 1);
    STORE(destination->active_ns, now_ns);
    STORE(destination->usage.seen_ns, now_ns);
}

bool core_begin(struct core *core, struct attempt *attempt, uint64_t now_ns)
{
    struct destination *destination = destination_of(core, attempt, now_ns);
    if (attempt->facts.identity != attempt->salted_identity || !attempt->call) {
        attempt->call = hash_pair(core->budget->salt, attempt->facts.identity);
        attempt->salted_identity = attempt->facts.identity;
    }
    attempt->process = core->process;
    attempt->began_ns = now_ns;
    if (UNLIKELY(attempt->facts.declared_retries || LOAD(destination->breaker_until_ns) ||
                 call_failing(core->budget, attempt, now_ns))) {
        attempt->stage = STAGE_NEW;
        return false;
    }
    attempt->stage = STAGE_PLAIN;
    attempt->verdict.decision = DECISION_SENT;
    attempt->verdict.depth = 0;
    next_step(core, attempt);
    ADD(destination->counters[COUNTER_FIRST_ATTEMPTS], 1);
    depart(destination, now_ns);
    return true;
}

static struct hearing open_hearing(struct core *core, struct attempt *attempt, uint64_t now_ns)
{
    struct hearing hearing = {.core = core,
                              .attempt = attempt,
                              .policy = attempt->policy,
                              .destination = destination_of(core, attempt, now_ns),
                              .call = call_failing(core->budget, attempt, now_ns),
                              .now_ns = now_ns};
    struct series *series = hearing.call ? series_of(core, attempt) : NULL;
    if (series && series_is_live(series, hearing.call, hearing.policy, now_ns))
        hearing.series = series;
    STORE(hearing.destination->usage.seen_ns, now_ns);
    return hearing;
}

/* Sets the hearing's rank, which stays 0 for a first attempt. */
static void recognise(struct hearing *hearing)
{
    struct core *core = hearing->core;
    struct attempt *attempt = hearing->attempt;
    const struct facts *facts = &attempt->facts;
    bool inherited = !hearing->series && hearing->call && job_inherit(hearing);
    bool own = hearing->series && !inherited;
    if (own)
        hearing->rank = facts->same_handle || facts->declared_retries ? LAYER_CLIENT : LAYER_APP;
    else if (!inherited && facts->declared_retries)
        hearing->rank = LAYER_CLIENT;

    bool banked = hearing->series && !facts->declared_retries &&
                  bank_withdraw(core->budget, attempt, hearing->now_ns);
    if (own && !banked)
        attempt->step = LOAD(hearing->series->step);
    else
        next_step(core, attempt);
    if (inherited)
        STORE(hearing->series->step, (uint32_t)attempt->step);
    if (banked) {
        hearing->rank = 0;
        attempt->verdict.payer = PAYER_BANK;
        series_restart(core, hearing->series, attempt);
        STORE(hearing->call->sent, 0);
    }
}

static void describe_retry(struct hearing *hearing)
{
    const struct facts *facts = &hearing->attempt->facts;
    struct verdict *verdict = &hearing->attempt->verdict;
    struct series *series = hearing->series;
    verdict->depth = (uint32_t)max_u64(1, facts->declared_retries);
    if (series) {
        verdict->series = LOAD(series->id);
        verdict->depth = (uint32_t)max_u64(1, ADD(series->usage.repeats, 1) + 1);
        verdict->repeats_errno = LOAD(series->error_number);
        verdict->futile = LOAD(series->outcome) == OUTCOME_PERMANENT;
        verdict->key_changed = salted_key(hearing->attempt) != LOAD(series->last_key);
        verdict->unsafe =
            facts->write && LOAD(series->maybe_applied) &&
            (!facts->idempotency_key || salted_key(hearing->attempt) != LOAD(series->applied_key));
        STORE(series->usage.seen_ns, hearing->now_ns);
        STORE(hearing->call->usage.seen_ns, hearing->now_ns);
        ADD(hearing->call->usage.repeats, 1);
    }
    ADD(hearing->destination->usage.repeats, 1);
    if (verdict->depth > LOAD(hearing->core->run->max_depth))
        STORE(hearing->core->run->max_depth, verdict->depth);
    layers_count_retry(hearing);
}

static bool enforcing(const struct hearing *hearing)
{
    return core_mode(hearing->core, hearing->attempt) == MODE_ENFORCE &&
           !hearing->attempt->facts.observe_only;
}

static void count_refusal(const struct hearing *hearing)
{
    struct verdict *verdict = &hearing->attempt->verdict;
    struct destination *destination = hearing->destination;
    enum counter counter = enforcing(hearing) ? COUNTER_REFUSED : COUNTER_WOULD_REFUSE;
    verdict->decision = counter == COUNTER_REFUSED ? DECISION_REFUSED : DECISION_WOULD_REFUSE;
    count_attempt(hearing->core, destination, counter);
    ADD(hearing->core->run->refusals[verdict->reason], 1);
    verdict->refusals = verdict->series && hearing->series
                            ? ADD(hearing->series->refusals, 1) + 1
                            : (uint32_t)min_u64(LOAD(destination->counters[counter]), UINT32_MAX);
    if (!verdict->repeats_errno)
        verdict->repeats_errno = (int)LOAD(destination->error_number);
    waits_end_turn(destination, hearing->attempt);
    if (verdict->payer == PAYER_BANK) {
        bank_refund(hearing->core->budget, hearing->attempt);
        verdict->payer = PAYER_NONE;
    }
}

/* An attempt that observe mode lets through leaves the state as a refusal would have. */
static void conclude(const struct hearing *hearing, enum reason reason)
{
    struct attempt *attempt = hearing->attempt;
    struct verdict *verdict = &attempt->verdict;
    struct destination *destination = hearing->destination;
    verdict->reason = reason;
    verdict->listener = (hearing->rank || reason) && attempt->facts.listener;
    verdict->tokens_milli = (uint32_t)bucket_level(&hearing->core->budget->bucket, hearing->now_ns);
    verdict->waited_ns = excess(hearing->now_ns, attempt->began_ns);
    attempt->began_ns = hearing->now_ns;
    attempt->stage = STAGE_JUDGED;

    if (verdict->reason)
        count_refusal(hearing);
    else
        depart(destination, hearing->now_ns);
    if (!hearing->rank)
        ADD(destination->counters[COUNTER_FIRST_ATTEMPTS], 1);
    else if (verdict->decision != DECISION_REFUSED)
        count_attempt(hearing->core, destination, COUNTER_RETRIES_SENT);
    if (hearing->rank && !verdict->reason && !hearing->free_resend) {
        STORE(destination->retried_ns, hearing->now_ns);
        if (hearing->series && LOAD(hearing->series->sent) < UINT8_MAX)
            ADD(hearing->series->sent, 1);
    }
}

static uint64_t hear(struct hearing *hearing)
{
    struct attempt *attempt = hearing->attempt;
    attempt->turn_ns = 0;
    if (hearing->rank)
        describe_retry(hearing);
    waits_plan(hearing);
    enum reason reason = rules_check(hearing);
    if (!reason && hearing->rank)
        waits_note_return(hearing);
    if (!reason && hearing->wait_ns && enforcing(hearing)) {
        layers_note_verdict(hearing, REASON_NONE);
        attempt->stage = hearing->early_ns ? STAGE_HELD : STAGE_BACKING_OFF;
        return attempt->release_ns;
    }
    conclude(hearing, reason ? reason : rules_charge(hearing));
    layers_note_verdict(hearing, attempt->verdict.reason);
    return 0;
}

static uint64_t resume(struct hearing *hearing)
{
    struct attempt *attempt = hearing->attempt;
    uint64_t left_ns = excess(attempt->release_ns, hearing->now_ns);
    bool held = attempt->stage == STAGE_HELD;
    if (hearing->patience_ns && left_ns)
        return attempt->release_ns;
    uint64_t again_ns = hearing->patience_ns && held ? waits_take_turn(hearing) : 0;
    if (again_ns)
        return again_ns;
    hearing->rank = attempt->verdict.layer;
    /* A process can be stopped for any length of time while it waits. */
    bool late = hearing->now_ns >= hearing->core->deadline_ns;
    attempt->verdict.retry_in_ns = late ? NEVER : left_ns;
    enum reason reason = late              ? REASON_DEADLINE
                         : held && left_ns ? REASON_RETRY_AFTER
                                           : rules_charge(hearing);
    /* The failure has ended meanwhile: had it come now, it would be a first attempt. */
    if (reason == REASON_BUDGET && !hearing->call && !attempt->facts.declared_retries) {
        hearing->rank = 0;
        attempt->verdict = (struct verdict){.decision = DECISION_SENT};
        reason = rules_charge(hearing);
    }
    conclude(hearing, reason);
    return 0;
}

uint64_t core_judge(struct core *core, struct attempt *attempt, uint64_t patience_ns,
                    uint64_t now_ns)
{
    struct hearing hearing = open_hearing(core, attempt, now_ns);
    hearing.patience_ns = patience_ns;
    if (attempt->stage != STAGE_NEW)
        return resume(&hearing);
    attempt->began_ns = now_ns;
    attempt->verdict = (struct verdict){.decision = DECISION_SENT};
    recognise(&hearing);
    return hear(&hearing);
}

void core_resend(struct core *core, struct attempt *attempt, uint64_t now_ns)
{
    struct hearing hearing = open_hearing(core, attempt, now_ns);
    hearing.rank = LAYER_TRANSPORT;
    hearing.free_resend = !attempt->verdict.depth;
    attempt->began_ns = now_ns;
    attempt->verdict = (struct verdict){.decision = DECISION_SENT};
    hear(&hearing);
}
