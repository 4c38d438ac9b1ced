/* How long a retry is held back: until the server's time, or for backoff.
 *
 * Several threads may be told different times for one call, and one that has waited out its own
 * must not be held to a later one's. So a series keeps two groups of callers, each as the earliest
 * time that it was told and the number yet to return. The second group takes over when the first
 * is back. A libcurl handle needs none of this: it remembers what it was told. */
#include "parts.h"

/* A group is one word. From the top: its time and its grace, in milliseconds, and its callers. */
enum { GRACE_BITS = 6, CALLERS_BITS = 16, CALLERS_MAX = (1 << CALLERS_BITS) - 1 };

/* A client's timer may fire early, and may have started before retrycap saw the reply. */
enum { GRACE_MS = 49, GRACE_SHARE = 10, JITTER_SHARE = 5 };

#define TURN_POLL_NS (2 * MS_NS)

static uint64_t group_time_ns(uint64_t group)
{
    return (group >> CALLERS_BITS >> GRACE_BITS) * MS_NS;
}

/* How long until the group's time; 0 from its grace on. */
static uint64_t group_early_ns(uint64_t group, uint64_t now_ns)
{
    uint64_t early_ns = excess(group_time_ns(group), now_ns);
    return early_ns > (group >> CALLERS_BITS) % (1 << GRACE_BITS) * MS_NS ? early_ns : 0;
}

static uint64_t group_callers(uint64_t group)
{
    return group & CALLERS_MAX;
}

uint64_t waits_note_retry_after(struct series *series, uint64_t retry_after_ns, uint64_t now_ns)
{
    uint64_t told = (now_ns + retry_after_ns) / MS_NS << GRACE_BITS |
                    min_u64(GRACE_MS, retry_after_ns / GRACE_SHARE / MS_NS);
    uint64_t first = LOAD(series->told[0]);
    _Atomic uint64_t *joined =
        &series->told[group_callers(first) && !group_early_ns(first, now_ns)];
    uint64_t group = LOAD(*joined);
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        uint64_t callers = group_callers(group);
        uint64_t earliest = callers ? min_u64(told, group >> CALLERS_BITS) : told;
        if (CAS(*joined, &group, earliest << CALLERS_BITS | min_u64(callers + 1, CALLERS_MAX)))
            break;
    }
    return told << CALLERS_BITS;
}

void waits_note_return(const struct hearing *hearing)
{
    struct series *series = hearing->series;
    uint64_t group = series ? LOAD(series->told[0]) : 0;
    for (int tries = 0; tries < CAS_TRIES && group_callers(group); tries++) {
        uint64_t next = group_callers(group) == 1 ? LOAD(series->told[1]) : 0;
        if (CAS(series->told[0], &group, next ? next : group - 1)) {
            if (next)
                STORE(series->told[1], 0);
            return;
        }
    }
}

/* The longest that the caller may be held. Waiting beyond what the server requires is optional, and
 * may use only half of the time that is left before the caller's time-out or the deadline. */
static uint64_t longest_wait_ns(const struct hearing *hearing, uint64_t required_ns)
{
    uint64_t left_ns =
        min_u64(hearing->patience_ns, excess(hearing->core->deadline_ns, hearing->now_ns));
    uint64_t optional_ns = min_u64(excess(left_ns, required_ns) / 2,
                                   excess(hearing->policy->max_wait_ns, required_ns));
    return required_ns + optional_ns;
}

static uint64_t backoff_ns(const struct hearing *hearing)
{
    struct backoff backoff = hearing->policy->backoff;
    uint64_t ceiling_ns = backoff.base_ns;
    for (unsigned sent = LOAD(hearing->series->sent); sent && ceiling_ns < backoff.cap_ns; sent--)
        ceiling_ns *= 2;
    uint64_t drawn_ns = random_below(hearing->core->budget, min_u64(ceiling_ns, backoff.cap_ns));
    return excess(drawn_ns, excess(hearing->now_ns, LOAD(hearing->series->failed_ns)));
}

void waits_plan(struct hearing *hearing)
{
    if (!hearing->series || !hearing->rank || hearing->free_resend)
        return;
    const struct attempt *attempt = hearing->attempt;
    uint64_t told = attempt->facts.same_handle && attempt->told ? attempt->told
                                                                : LOAD(hearing->series->told[0]);
    if (hearing->policy->retry_after == RETRY_AFTER_HONOR)
        hearing->early_ns = group_early_ns(told, hearing->now_ns);

    /* The time was rounded down. */
    uint64_t required_ns = hearing->early_ns ? hearing->early_ns + MS_NS : 0;
    uint64_t longest_ns = longest_wait_ns(hearing, required_ns);
    uint64_t jitter_ns = min_u64(hearing->early_ns / JITTER_SHARE, longest_ns - required_ns);
    hearing->wait_ns = max_u64(required_ns + random_below(hearing->core->budget, jitter_ns),
                               min_u64(backoff_ns(hearing), longest_ns));
    hearing->attempt->release_ns = hearing->now_ns + hearing->wait_ns;
    hearing->attempt->wait_ends_ns = hearing->now_ns + longest_ns;
}

/* Returns 0 if the held retry may leave, or else when to ask again. */
uint64_t waits_take_turn(const struct hearing *hearing)
{
    struct attempt *attempt = hearing->attempt;
    uint64_t taken_until_ns = LOAD(hearing->destination->turn_until_ns);
    /* The turn runs out by itself, in case its holder is killed. */
    uint64_t until_ns = hearing->now_ns + hearing->policy->max_wait_ns;
    if (taken_until_ns <= hearing->now_ns &&
        CAS(hearing->destination->turn_until_ns, &taken_until_ns, until_ns)) {
        attempt->turn_ns = until_ns;
        return 0;
    }
    uint64_t next_ns = hearing->now_ns + TURN_POLL_NS;
    return next_ns < attempt->wait_ends_ns ? next_ns : 0;
}

APART void waits_end_turn(struct destination *destination, const struct attempt *attempt)
{
    uint64_t own_ns = attempt->turn_ns;
    if (own_ns)
        CAS(destination->turn_until_ns, &own_ns, 0);
}
