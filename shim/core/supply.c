/* What feeds the general bucket: the members' settings, or a fleet. */
#include "parts.h"

enum { RESERVE_SHARE = 20 };

#define LEASE_DELAY_NS (50 * MS_NS) /* for the fleet process to notice, and Redis to answer */

void budget_join(struct budget *budget, const struct settings *settings, uint64_t now_ns)
{
    const struct policy *general = &settings->general;
    uint64_t asked =
        UINT64_C(1) << 63 | (uint64_t)general->retries_per_minute << 32 | general->burst;
    uint64_t before = LOAD(budget->asked_terms);
    if (before == asked || (before && !settings->terms_given))
        return;
    /* Terms come first, so that nobody who joins meanwhile finds a bucket without any. Defaults
     * give way to a member that joins at the same moment. */
    struct terms terms = policy_terms(general);
    if (!settings->terms_given) {
        bucket_start(&budget->bucket, terms, now_ns);
        CAS(budget->asked_terms, &before, asked);
        return;
    }
    if (!budget_in_fleet(budget))
        bucket_tune(&budget->bucket, terms, now_ns);
    STORE(budget->asked_terms, asked);
}

struct terms budget_asked_terms(const struct budget *budget)
{
    uint64_t asked = LOAD(budget->asked_terms);
    return terms_of((uint32_t)(asked >> 32) & INT32_MAX, (uint32_t)asked);
}

/* The bucket whose terms size the reserve and space the probes. With the whole fleet's terms, each
 * of a thousand machines would probe as if it were alone. */
const struct bucket *supply_measure(const struct budget *budget)
{
    return budget_in_fleet(budget) ? &budget->fleet.share : &budget->bucket;
}

uint64_t budget_reserve_milli(const struct budget *budget, uint64_t now_ns)
{
    uint64_t burst = bucket_terms(supply_measure(budget)).burst_milli / TOKEN;
    if (burst < 2 || !LOAD(budget->dry) || bucket_is_full(supply_measure(budget), now_ns))
        return 0;
    return max_u64(1, burst / RESERVE_SHARE) * TOKEN;
}

void budget_note_full(struct budget *budget)
{
    STORE(budget->dry, false);
    ADD(budget->round, 1);
}

/* In a fleet, moves what the lease lacks of `amount_milli` over from the share, if that has it. */
void supply_draw_on_share(struct budget *budget, uint64_t amount_milli, uint64_t now_ns)
{
    uint64_t lack_milli = excess(amount_milli, bucket_level(&budget->bucket, now_ns));
    if (!lack_milli)
        return;
    STORE(budget->fleet.wanted_ns, now_ns);
    if (bucket_take(&budget->fleet.share, lack_milli, 0, now_ns))
        bucket_give(&budget->bucket, lack_milli, now_ns);
}

/* In a fleet this is also how the fleet process learns that tokens are wanted. */
uint64_t supply_wait_ns(struct budget *budget, uint64_t amount_milli, uint64_t now_ns)
{
    if (!budget_in_fleet(budget))
        return bucket_wait_ns(&budget->bucket, amount_milli, now_ns);
    struct fleet_tie *fleet = &budget->fleet;
    uint64_t lack_milli = excess(amount_milli, bucket_level(&budget->bucket, now_ns));
    if (!lack_milli)
        return 0;
    STORE(fleet->wanted_ns, now_ns);
    if (now_ns >= LOAD(fleet->linked_until_ns))
        return bucket_wait_ns(&fleet->share, lack_milli, now_ns);
    uint64_t next_ns = LOAD(fleet->next_lease_ns);
    return next_ns == NEVER ? NEVER : excess(next_ns, now_ns) + LEASE_DELAY_NS;
}
