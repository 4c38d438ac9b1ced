/* Who pays for a retry: its destination's earned tokens, then the buckets, then a probe. */
#include "parts.h"

enum { SPINNING_REFUSALS = 10 };

#define RESERVE_QUIET_NS (10 * SECOND_NS)

static bool has_own_budget(const struct attempt *attempt)
{
    return attempt->section && attempt->section->own_budget;
}

uint32_t tokens_earn(struct budget *budget, struct destination *destination,
                     const struct attempt *attempt)
{
    uint64_t limit = bucket_terms(&budget->bucket).burst_milli;
    if (has_own_budget(attempt))
        limit = min_u64(limit, (uint64_t)attempt->policy->burst * TOKEN);
    uint32_t before = LOAD(destination->earned_milli);
    if (LIKELY(before == limit))
        return 0;
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        uint32_t after =
            (uint32_t)min_u64((uint64_t)before + attempt->policy->retry_ratio_milli, limit);
        if (after == before || CAS(destination->earned_milli, &before, after))
            return (uint32_t)excess(after, before);
    }
    return 0;
}

bool tokens_take_earned(struct destination *destination, uint32_t amount_milli)
{
    uint32_t earned = LOAD(destination->earned_milli);
    for (int tries = 0; tries < CAS_TRIES && earned >= amount_milli; tries++)
        if (CAS(destination->earned_milli, &earned, earned - amount_milli))
            return true;
    return false;
}

/* The bucket of the attempt's [destination] section, or NULL. Members of a budget whose sections
 * have the same name share it. */
static struct bucket *section_bucket(const struct hearing *hearing)
{
    if (!has_own_budget(hearing->attempt))
        return NULL;
    struct budget *budget = hearing->core->budget;
    uint64_t key = budget->salt;
    for (const char *letter = hearing->attempt->section->name; *letter; letter++)
        key = hash_pair(key, (unsigned char)lower_case(*letter));
    struct section_budget *section =
        table_claim(TABLE(budget->section_keys, budget->sections), key, hearing->now_ns);
    struct terms wanted = policy_terms(hearing->policy);
    if (!same_terms(bucket_terms(&section->bucket), wanted))
        bucket_tune(&section->bucket, wanted, hearing->now_ns);
    return &section->bucket;
}

/* How much of the general bucket this destination must leave for others. */
static uint64_t reserved_milli(const struct hearing *hearing)
{
    struct budget *budget = hearing->core->budget;
    const struct destination *destination = hearing->destination;
    uint64_t reserve_milli = budget_reserve_milli(budget, hearing->now_ns);
    bool drained_it = LOAD(destination->drain_round) == LOAD(budget->round) &&
                      LOAD(destination->drained) > reserve_milli / TOKEN;
    uint64_t retried_ns = LOAD(destination->retried_ns);
    bool retrying = retried_ns && excess(hearing->now_ns, retried_ns) < RESERVE_QUIET_NS;
    if (drained_it || retrying)
        return reserve_milli;
    /* A loop over many dead hosts has one that is due at every moment, so it leaves a token. */
    bool spinning = hearing->series && LOAD(hearing->series->refusals) >= SPINNING_REFUSALS;
    return spinning && reserve_milli > TOKEN ? TOKEN : 0;
}

static bool take_general(const struct hearing *hearing)
{
    struct budget *budget = hearing->core->budget;
    struct destination *destination = hearing->destination;
    struct bucket *bucket = &budget->bucket;
    bool in_fleet = budget_in_fleet(budget);
    if (bucket_is_full(supply_measure(budget), hearing->now_ns))
        budget_note_full(budget);
    uint64_t keep_milli = reserved_milli(hearing);
    if (in_fleet)
        supply_draw_on_share(budget, TOKEN + keep_milli, hearing->now_ns);
    if (!bucket_take(bucket, TOKEN, keep_milli, hearing->now_ns))
        return false;
    /* A lease runs dry long before the fleet does, so there the count goes on. */
    if (LOAD(budget->dry) && !in_fleet)
        return true;
    uint32_t round = LOAD(budget->round);
    if (SWAP(destination->drain_round, round) != round)
        STORE(destination->drained, 0);
    ADD(destination->drained, 1);
    if (bucket_level(bucket, hearing->now_ns) < TOKEN &&
        bucket_level(&budget->fleet.share, hearing->now_ns) < TOKEN)
        STORE(budget->dry, true);
    return true;
}

static uint64_t probe_wait_ns(const struct hearing *hearing, const struct bucket *section,
                              uint64_t active_ns)
{
    const struct policy *policy = hearing->policy;
    const struct budget *budget = hearing->core->budget;
    /* A queueing machine gets a token each time its share would, and a probe must not race it. */
    uint64_t span_milli = budget_in_fleet(budget) ? 2 * TOKEN : TOKEN;
    uint64_t interval_ns =
        max_u64(policy->probe_interval_ns,
                terms_refill_ns(bucket_terms(supply_measure(budget)), span_milli));
    if (section)
        interval_ns = max_u64(interval_ns, terms_refill_ns(bucket_terms(section), TOKEN));
    if (!policy->probe_interval_ns || interval_ns == NEVER)
        return NEVER;
    /* The series knows of the last failure even if the destination has been evicted since. */
    if (hearing->series)
        active_ns = max_u64(active_ns, LOAD(hearing->series->failed_ns));
    uint64_t quiet_ns = excess(hearing->now_ns, active_ns);
    /* A killed process leaves its attempt in flight, so that count is believed only for so long. */
    if (LOAD(hearing->destination->in_flight) > 0 &&
        quiet_ns < min_u64(policy->window_ns, MINUTE_NS))
        return interval_ns;
    return excess(interval_ns, quiet_ns);
}

uint64_t tokens_wait_ns(const struct hearing *hearing)
{
    const struct destination *destination = hearing->destination;
    if (hearing->attempt->facts.prepaid || LOAD(destination->earned_milli) >= TOKEN)
        return 0;
    const struct bucket *section = section_bucket(hearing);
    uint64_t wait_ns =
        supply_wait_ns(hearing->core->budget, TOKEN + reserved_milli(hearing), hearing->now_ns);
    if (section)
        wait_ns = max_u64(wait_ns, bucket_wait_ns(section, TOKEN, hearing->now_ns));
    return min_u64(wait_ns, probe_wait_ns(hearing, section, LOAD(destination->active_ns)));
}

enum payer tokens_spend(const struct hearing *hearing)
{
    struct destination *destination = hearing->destination;
    if (hearing->attempt->facts.prepaid)
        return PAYER_CONNECT;
    if (tokens_take_earned(destination, TOKEN))
        return PAYER_EARNED;

    struct bucket *section = section_bucket(hearing);
    if (!section || bucket_take(section, TOKEN, 0, hearing->now_ns)) {
        if (take_general(hearing))
            return PAYER_BUCKET;
        if (section)
            bucket_give(section, TOKEN, hearing->now_ns);
    }

    uint64_t active_ns = LOAD(destination->active_ns);
    if (!probe_wait_ns(hearing, section, active_ns) &&
        CAS(destination->active_ns, &active_ns, hearing->now_ns)) {
        STORE(destination->in_flight, 0); /* any that were counted have been given up for lost */
        return PAYER_PROBE;
    }
    return PAYER_NONE;
}
