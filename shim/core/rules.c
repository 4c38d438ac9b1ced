/* The reasons to refuse, and their order. A rule returns 0 if it lets the attempt go, or else how
 * long it will stand: NEVER if the caller should give up. Checking spends nothing. */
#include "parts.h"

static uint64_t never_if(bool refused)
{
    return refused ? NEVER : 0;
}

static uint64_t past_deadline(const struct hearing *hearing)
{
    return never_if(hearing->now_ns + hearing->wait_ns >= hearing->core->deadline_ns);
}

static uint64_t allowance_spent(const struct hearing *hearing)
{
    uint32_t allowance = hearing->core->settings->run_allowance;
    return never_if(allowance != NO_LIMIT && !hearing->attempt->facts.prepaid &&
                    LOAD(hearing->core->run->allowance_spent) >= allowance);
}

static uint64_t attempts_used(const struct hearing *hearing)
{
    uint32_t sent = hearing->call ? LOAD(hearing->call->sent) : hearing->attempt->verdict.depth;
    return never_if(hearing->policy->max_attempts != NO_LIMIT &&
                    sent >= hearing->policy->max_attempts);
}

static uint64_t futile(const struct hearing *hearing)
{
    return never_if(hearing->attempt->verdict.futile && hearing->policy->permanent == TREAT_REFUSE);
}

static bool forbids_write(const struct policy *policy, bool unsafe)
{
    return unsafe && policy->unsafe_writes == TREAT_REFUSE;
}

static uint64_t unsafe(const struct hearing *hearing)
{
    return never_if(forbids_write(hearing->policy, hearing->attempt->verdict.unsafe));
}

static bool is_owned_elsewhere(const struct policy *policy, enum layer layer)
{
    return policy->owner != OWNER_AUTO && policy->owner != OWNER_ANY &&
           (int)policy->owner != (int)layer;
}

static uint64_t not_owner(const struct hearing *hearing)
{
    return never_if(is_owned_elsewhere(hearing->policy, hearing->attempt->verdict.layer) &&
                    !layers_lapsed(hearing));
}

static uint64_t inner_layer(const struct hearing *hearing)
{
    return never_if(hearing->inside_retried_layer && hearing->policy->owner != OWNER_ANY &&
                    !layers_lapsed(hearing));
}

static uint64_t too_early(const struct hearing *hearing)
{
    bool can_wait = hearing->early_ns <= hearing->policy->max_wait_ns &&
                    hearing->wait_ns < hearing->patience_ns;
    return can_wait ? 0 : hearing->early_ns;
}

static uint64_t no_token(const struct hearing *hearing)
{
    uint64_t wait_ns = tokens_wait_ns(hearing);
    return wait_ns > hearing->wait_ns ? wait_ns : 0;
}

enum { RETRIES = 1, FREE_RESENDS = 2, FIRST_ATTEMPTS = 4 };

/* The first rule that objects gives the reason. Those that say "give up" come before those that say
 * "later", and the budget is last, so a retry that is refused for any other reason costs nothing.
 */
static const struct rule {
    enum reason reason;
    unsigned applies_to;
    uint64_t (*stands_for_ns)(const struct hearing *hearing);
} rules[] = {
    {REASON_DEADLINE, RETRIES, past_deadline},
    {REASON_RUN_ALLOWANCE, RETRIES, allowance_spent},
    {REASON_MAX_ATTEMPTS, RETRIES, attempts_used},
    {REASON_PERMANENT, RETRIES, futile},
    {REASON_UNSAFE_WRITE, RETRIES | FREE_RESENDS, unsafe},
    {REASON_NOT_OWNER, RETRIES | FREE_RESENDS, not_owner},
    {REASON_INNER_LAYER, RETRIES, inner_layer},
    {REASON_BREAKER, RETRIES | FIRST_ATTEMPTS, breaker_wait_ns},
    {REASON_RETRY_AFTER, RETRIES, too_early},
    {REASON_BUDGET, RETRIES, no_token},
};

static enum reason refuse(const struct hearing *hearing, enum reason reason, uint64_t stands_for_ns)
{
    hearing->attempt->verdict.retry_in_ns =
        max_u64(max_u64(stands_for_ns, hearing->early_ns), MS_NS);
    return reason;
}

enum reason rules_check(const struct hearing *hearing)
{
    unsigned kind = hearing->free_resend ? FREE_RESENDS : hearing->rank ? RETRIES : FIRST_ATTEMPTS;
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        uint64_t stands_for_ns = rule->applies_to & kind ? rule->stands_for_ns(hearing) : 0;
        if (stands_for_ns)
            return refuse(hearing, rule->reason, stands_for_ns);
    }
    return REASON_NONE;
}

/* Past the free re-send, every rule applies. */
bool core_guards_resend(const struct attempt *attempt)
{
    const struct facts *facts = &attempt->facts;
    return attempt->verdict.depth || is_owned_elsewhere(attempt->policy, LAYER_TRANSPORT) ||
           forbids_write(attempt->policy, facts->write && !facts->idempotency_key);
}

void core_spare_socket_request(struct attempt *attempt, bool (*listens)(void))
{
    struct facts *facts = &attempt->facts;
    enum sockets sockets = attempt->policy->sockets;
    facts->listener = sockets != SOCKETS_ENFORCE && !facts->declared_retries && listens();
    facts->observe_only |= facts->listener || sockets == SOCKETS_OBSERVE;
}

/* Adds one to a count that must stay within a limit. A NULL count has nothing to keep. */
static bool claim(_Atomic uint32_t *count, uint32_t limit)
{
    uint32_t before = count ? LOAD(*count) : 0;
    for (int tries = 0; count && tries < CAS_TRIES && before < limit; tries++)
        if (CAS(*count, &before, before + 1))
            return true;
    return !count;
}

static void unclaim(_Atomic uint32_t *count)
{
    uint32_t before = count ? LOAD(*count) : 0;
    for (int tries = 0; tries < CAS_TRIES && before; tries++)
        if (CAS(*count, &before, before - 1))
            return;
}

static enum reason charge_retry(const struct hearing *hearing)
{
    struct verdict *verdict = &hearing->attempt->verdict;
    if (!breaker_admit(hearing))
        return refuse(hearing, REASON_BREAKER, breaker_wait_ns(hearing));
    verdict->payer = tokens_spend(hearing);
    return verdict->payer ? REASON_NONE : refuse(hearing, REASON_BUDGET, tokens_wait_ns(hearing));
}

/* Takes what the rules only looked at. Others may have got there first, and then all is put back.
 */
enum reason rules_charge(const struct hearing *hearing)
{
    struct core *core = hearing->core;
    _Atomic uint32_t *sent = hearing->call ? &hearing->call->sent : NULL;
    if (hearing->free_resend) {
        claim(sent, NO_LIMIT);
        hearing->attempt->verdict.payer = PAYER_FREE;
        return REASON_NONE;
    }
    if (!hearing->rank)
        return breaker_admit(hearing) ? REASON_NONE
                                      : refuse(hearing, REASON_BREAKER, breaker_wait_ns(hearing));

    uint32_t allowance = core->settings->run_allowance;
    _Atomic uint32_t *spent = allowance == NO_LIMIT || hearing->attempt->facts.prepaid
                                  ? NULL
                                  : &core->run->allowance_spent;
    if (!claim(spent, allowance))
        return refuse(hearing, REASON_RUN_ALLOWANCE, NEVER);
    if (!claim(sent, hearing->policy->max_attempts)) {
        unclaim(spent);
        return refuse(hearing, REASON_MAX_ATTEMPTS, NEVER);
    }
    enum reason reason = charge_retry(hearing);
    if (reason) {
        unclaim(sent);
        unclaim(spent);
    }
    return reason;
}
