#include "rehearsal.h"

#include "hash.h"
#include "wipe.h"

enum { ONE_PROCESS = 1, THE_SAME_KEY = 1 };

static void observe_only(struct rehearsal *rehearsal, struct policy *policy)
{
    policy->mode = policy->mode == MODE_OFF ? MODE_OFF : MODE_OBSERVE;
    rehearsal->counts_across_series |= policy->max_attempts != NO_LIMIT;
}

void rehearsal_open(struct rehearsal *rehearsal, struct settings *settings,
                    struct prediction *prediction)
{
    observe_only(rehearsal, &settings->general);
    for (size_t index = 0; index < settings->section_count; index++)
        observe_only(rehearsal, &settings->sections[index].policy);
    cast_open(&rehearsal->cast);
    rehearsal->cast.core.budget = &rehearsal->budget;
    rehearsal->cast.core.run = &rehearsal->run;
    rehearsal->cast.core.settings = settings;
    rehearsal->prediction = prediction;
}

void rehearsal_reset(struct rehearsal *rehearsal, uint64_t began_ns)
{
    struct core *core = &rehearsal->cast.core;
    uint64_t deadline_ns = core->settings->deadline_ns;
    budget_wipe(&rehearsal->budget);
    rehearsal->run = (struct run){.started_ns = began_ns};
    core->deadline_ns = deadline_ns == NEVER ? NEVER : began_ns + deadline_ns;
    budget_join(&rehearsal->budget, core->settings, began_ns);
}

/* False if the settings leave the destination alone. */
static bool aim(struct core *core, struct attempt *attempt, const struct event *event)
{
    const char *host = event_text(event, TEXT_HOST);
    core_aim(core, attempt, event->kind, host, strlen(host), event->port);
    return core_mode(core, attempt) != MODE_OFF;
}

static uint64_t series_of_event(const struct event *event)
{
    return hash_pair(event->attempt.call, event->attempt.series);
}

/* The log has already told retries from first attempts, by successes that it does not show. Giving
 * each series a call or a process of its own keeps the core from deciding otherwise. */
static void dress(struct rehearsal *rehearsal, struct take *take, const struct event *event)
{
    const struct logged_attempt *logged = &event->attempt;
    const char *method = event_text(event, TEXT_METHOD);
    bool alone = !logged->series && !logged->depth;
    uint64_t series = alone ? hash_pair(0, ++rehearsal->serial) : series_of_event(event);
    bool shares_call = rehearsal->counts_across_series;
    take->role = cast_role(&rehearsal->cast, event, series, shares_call ? series : ONE_PROCESS);
    take->attempt.facts = (struct facts){
        .identity = shares_call ? logged->call : series,
        .idempotency_key = logged->unsafe ? 0 : THE_SAME_KEY,
        .declared_retries = logged->layer == LAYER_CLIENT,
        .write = !strcmp(method, "POST") || !strcmp(method, "PATCH"),
        .prepaid = logged->payer == PAYER_CONNECT,
    };
}

bool rehearse_begin(struct rehearsal *rehearsal, struct take *take, const struct event *event,
                    uint64_t now_ns)
{
    struct core *core = &rehearsal->cast.core;
    struct attempt *attempt = &take->attempt;
    memset(attempt, 0, offsetof(struct attempt, subject));
    take->refused = false;
    dress(rehearsal, take, event);
    cast_enter(&rehearsal->cast, &take->role, now_ns);
    if (!aim(core, attempt, event) || core_begin(core, attempt, now_ns))
        return false;
    if (event_is_retry(event) && event->attempt.layer == LAYER_TRANSPORT) {
        attempt->verdict.depth = event->attempt.depth - 1;
        core_resend(core, attempt, now_ns);
    } else {
        /* Whether the caller could have been kept waiting shows only where it was not. */
        core_judge(core, attempt, event->attempt.reason == REASON_RETRY_AFTER ? 0 : NEVER, now_ns);
    }
    bool objected = attempt->verdict.decision != DECISION_SENT;
    bool spared = event->attempt.listener && attempt->policy->sockets != SOCKETS_ENFORCE;
    take->refused = objected && !spared;
    return objected;
}

/* An attempt that was refused in the log has no outcome, and is taken to fail as the last did. */
static struct result result_of(const struct event *event)
{
    const struct logged_attempt *logged = &event->attempt;
    enum outcome assumed = logged->futile ? OUTCOME_PERMANENT : OUTCOME_TRANSIENT;
    return (struct result){.outcome = event_was_sent(event) ? logged->outcome : assumed,
                           .error = logged->error,
                           .status = logged->status,
                           .provisional =
                               event->kind == KIND_CONNECT && outcome_is_good(logged->outcome),
                           .retry_after_ns = logged->retry_after_ns};
}

static void count_verdict(struct prediction *prediction, const struct take *take,
                          const struct event *event, uint64_t count)
{
    const struct verdict *verdict = &take->attempt.verdict;
    bool retry = event_is_retry(event);
    prediction->retries += retry ? count : 0;
    if (!take->refused || (!retry && verdict->depth))
        return;
    prediction->successes_at_risk += outcome_is_good(event->attempt.outcome) ? count : 0;
    if (!retry) {
        prediction->first_attempts_refused += count;
        return;
    }
    prediction->refused += count;
    prediction->reasons[verdict->reason] += count;
    prediction->newly_refused += event_was_sent(event) ? count : 0;
}

static struct take *kept_success(struct rehearsal *rehearsal, const struct event *event)
{
    return &rehearsal->successes[(series_of_event(event) >> 32) % SUCCESSES_KEPT];
}

void rehearse_end(struct rehearsal *rehearsal, struct take *take, const struct event *event,
                  uint64_t count, uint64_t now_ns)
{
    struct core *core = &rehearsal->cast.core;
    struct result result = result_of(event);
    count_verdict(rehearsal->prediction, take, event, count);
    if (core_mode(core, &take->attempt) == MODE_OFF)
        return;
    cast_enter(&rehearsal->cast, &take->role, now_ns);
    core_settle(core, &take->attempt, &result, now_ns);
    if (event_is_retry(event) && outcome_is_good(result.outcome))
        *kept_success(rehearsal, event) = *take;
}

void rehearse_take_back(struct rehearsal *rehearsal, const struct event *event, uint64_t now_ns)
{
    struct take *take = kept_success(rehearsal, event);
    struct result result = result_of(event);
    if (take->role.series != series_of_event(event))
        return;
    cast_enter(&rehearsal->cast, &take->role, now_ns);
    core_take_back(&rehearsal->cast.core, &take->attempt, &result, now_ns);
    rehearsal->prediction->successes_at_risk -= take->refused;
    take->role.series = 0;
}

/* One call that earns `count` times as much takes the place of them all. */
void rehearse_successes(struct rehearsal *rehearsal, const struct event *summary, uint64_t count,
                        uint64_t now_ns)
{
    struct core *core = &rehearsal->cast.core;
    struct attempt attempt = {0};
    if (!aim(core, &attempt, summary))
        return;
    struct policy policy = *attempt.policy;
    policy.retry_ratio_milli =
        (uint32_t)min_u64(policy.retry_ratio_milli * count, (uint64_t)RATE_MAX * TOKEN);
    attempt.policy = &policy;
    attempt.facts.identity = attempt.destination_key;
    cast_enter(&rehearsal->cast, &(struct role){.process = ONE_PROCESS}, now_ns);
    if (!core_begin(core, &attempt, now_ns))
        core_judge(core, &attempt, NEVER, now_ns);
    core_settle(core, &attempt, &(struct result){.outcome = OUTCOME_SUCCESS}, now_ns);
    if (attempt.verdict.decision != DECISION_SENT) {
        rehearsal->prediction->first_attempts_refused += count;
        rehearsal->prediction->successes_at_risk += count;
    }
}
