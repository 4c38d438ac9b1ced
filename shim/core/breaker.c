/* The breaker: after enough failures in a row a destination gets one probe at a time. */
#include "parts.h"

static uint64_t next_probe_ns(const struct policy *policy, uint64_t now_ns)
{
    return now_ns + (policy->probe_interval_ns ? policy->probe_interval_ns : policy->window_ns);
}

static bool is_forgotten(const struct destination *destination, const struct policy *policy,
                         uint64_t now_ns)
{
    return excess(now_ns, LOAD(destination->failed_ns)) >= policy->window_ns;
}

/* When the next probe is due; 0 if the breaker is closed. A failure that races a success can leave
 * a time behind, so the count decides. */
static uint64_t open_until_ns(const struct hearing *hearing)
{
    if (!hearing->policy->breaker ||
        LOAD(hearing->destination->failures_in_a_row) < hearing->policy->breaker ||
        is_forgotten(hearing->destination, hearing->policy, hearing->now_ns))
        return 0;
    return LOAD(hearing->destination->breaker_until_ns);
}

uint64_t breaker_wait_ns(const struct hearing *hearing)
{
    return excess(open_until_ns(hearing), hearing->now_ns);
}

bool breaker_admit(const struct hearing *hearing)
{
    uint64_t until_ns = open_until_ns(hearing);
    return !until_ns ||
           (until_ns <= hearing->now_ns && CAS(hearing->destination->breaker_until_ns, &until_ns,
                                               next_probe_ns(hearing->policy, hearing->now_ns)));
}

void breaker_close(struct destination *destination)
{
    STORE(destination->failures_in_a_row, 0);
    STORE(destination->breaker_until_ns, 0);
}

void breaker_note_failure(struct destination *destination, const struct policy *policy,
                          uint64_t now_ns)
{
    if (LOAD(destination->failed_ns) && is_forgotten(destination, policy, now_ns))
        breaker_close(destination);
    STORE(destination->failed_ns, now_ns);
    uint32_t failures = ADD(destination->failures_in_a_row, 1) + 1;
    if (policy->breaker && failures >= policy->breaker)
        STORE(destination->breaker_until_ns, next_probe_ns(policy, now_ns));
}
