#include "lease.h"

#include "hash.h"

/* Idle members together hold a quarter of the burst, and a busy one may hold as much again. */
enum { LEASED_PART = 4 };

#define WANTED_FOR_NS MINUTE_NS        /* so that a slow loop keeps its place in the queue */
#define FAILED_FOR_NS (10 * SECOND_NS) /* how long a failure foretells a retry */
#define DRY_PAUSE_NS (250 * MS_NS)

static uint32_t tokens_in(const struct bucket *bucket, uint64_t now_ns)
{
    return (uint32_t)(bucket_level(bucket, now_ns) / TOKEN);
}

/* Takes all whole tokens above `keep`, while programs may be taking them too. */
static uint32_t skim(struct bucket *bucket, uint32_t keep, uint64_t now_ns)
{
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        uint64_t surplus = excess(tokens_in(bucket, now_ns), keep);
        if (!surplus || bucket_take(bucket, surplus * TOKEN, (uint64_t)keep * TOKEN, now_ns))
            return (uint32_t)surplus;
    }
    return 0;
}

static bool within(uint64_t then_ns, uint64_t span_ns, uint64_t now_ns)
{
    return then_ns && excess(now_ns, then_ns) < span_ns;
}

struct aim {
    uint32_t need;   /* below this it queues */
    uint32_t target; /* what it would like to hold */
};

/* While the burst has a token for every member, each keeps a batch at hand, so that its first retry
 * goes. In a larger fleet it fetches one when it sees a failure. */
static struct aim aim_of(const struct lease *lease, uint64_t now_ns)
{
    const struct fleet_tie *tie = &lease->budget->fleet;
    uint64_t burst = LOAD(tie->board.burst);
    uint64_t members = max_u64(1, LOAD(tie->board.members));
    bool one_each = members <= burst;
    bool wanted = within(LOAD(tie->wanted_ns), WANTED_FOR_NS, now_ns);
    uint64_t reserve = wanted ? budget_reserve_milli(lease->budget, now_ns) / TOKEN : 0;
    uint64_t busy = (uint64_t)lease->spent[0] + lease->spent[1];
    uint64_t batch = min_u64(max_u64(burst / members / LEASED_PART, busy), burst / LEASED_PART);
    if (wanted || one_each || within(lease->failed_ns, FAILED_FOR_NS, now_ns))
        batch = max_u64(batch, 1);
    return (struct aim){.need = (uint32_t)min_u64(reserve + (wanted || one_each), burst),
                        .target = (uint32_t)min_u64(reserve + batch, burst)};
}

static void observe(struct lease *lease, uint64_t now_ns)
{
    uint64_t second_ns = now_ns - lease->second_began_ns;
    if (second_ns >= SECOND_NS) {
        lease->spent[1] = second_ns < 2 * SECOND_NS ? lease->spent[0] : 0;
        lease->spent[0] = 0;
        lease->second_began_ns = now_ns;
    }
    uint32_t level = tokens_in(&lease->budget->bucket, now_ns);
    lease->spent[0] += (uint32_t)excess(lease->level, level);
    lease->level = level;

    uint64_t failures = LOAD(lease->budget->counters[COUNTER_FAILURES]);
    if (failures != lease->failures)
        lease->failed_ns = now_ns;
    lease->failures = failures;
}

bool lease_watch(struct lease *lease, uint64_t now_ns)
{
    observe(lease, now_ns);
    struct aim aim = aim_of(lease, now_ns);
    if (now_ns >= lease->heartbeat_ns)
        return true;
    if (lease->level < aim.need)
        return now_ns >= lease->need_ns;
    return lease->level < aim.target && lease->level <= (aim.need + aim.target) / 2 &&
           now_ns >= lease->top_up_ns;
}

struct lease_ask lease_ask(struct lease *lease, bool leaving, uint64_t now_ns)
{
    struct budget *budget = lease->budget;
    if (!budget_in_fleet(budget))
        return (struct lease_ask){0};
    observe(lease, now_ns);
    struct aim aim = leaving ? (struct aim){0} : aim_of(lease, now_ns);
    uint32_t returns = skim(&budget->bucket, aim.target, now_ns);
    lease->level = tokens_in(&budget->bucket, now_ns);

    struct terms share = bucket_terms(&budget->fleet.share);
    uint64_t away_ns = excess(now_ns, LOAD(budget->fleet.linked_until_ns));
    uint64_t minted_milli = away_ns < terms_refill_ns(share, share.burst_milli)
                                ? away_ns / MS_NS * share.per_minute_milli / (MINUTE_NS / MS_NS)
                                : share.burst_milli;
    return (struct lease_ask){.holds = lease->level,
                              .returns = returns,
                              .wants = (uint32_t)excess(aim.target, lease->level),
                              .minted = (uint32_t)(minted_milli / TOKEN),
                              .needy = lease->level < aim.need};
}

/* The share is set to hold under one token at `from_ns`, which leaves it below that until then. The
 * fraction is random, or a thousand machines that lose Redis together would retry together. */
void lease_fall_back(struct budget *budget, struct terms whole, uint32_t members, uint64_t from_ns)
{
    struct fleet_tie *tie = &budget->fleet;
    struct terms share = {.per_minute_milli = (uint32_t)max_u64(whole.per_minute_milli / members,
                                                                whole.per_minute_milli > 0),
                          .burst_milli = (uint32_t)max_u64(whole.burst_milli / members,
                                                           min_u64(whole.burst_milli, TOKEN))};
    bucket_tune(&tie->share, share, from_ns);
    bucket_empty(&tie->share, from_ns);
    bucket_give(&tie->share, hash_pair(budget->salt, from_ns) % TOKEN, from_ns);

    /* In this order, so that a process that is killed here leaves a budget that still refills. */
    bool joining = !SWAP(tie->linked_until_ns, from_ns);
    struct terms leased = {0, whole.burst_milli};
    if (!same_terms(bucket_terms(&budget->bucket), leased))
        bucket_tune(&budget->bucket, leased, from_ns);
    if (joining)
        bucket_empty(&budget->bucket, from_ns);
}

static void post(struct fleet_board *board, const struct grant *grant, uint64_t now_ns)
{
    STORE(board->heard_ns, now_ns);
    STORE(board->heard_server_ms, grant->server_ms);
    STORE(board->terms_server_ms, grant->terms_server_ms);
    STORE(board->retries_per_minute, grant->retries_per_minute);
    STORE(board->burst, grant->burst);
    STORE(board->members, grant->members);
    STORE(board->missing, grant->missing);
    STORE(board->tokens_milli, grant->fleet_milli);
}

void lease_accept(struct lease *lease, const struct lease_ask *ask, const struct grant *grant,
                  uint64_t asked_ns, uint64_t now_ns)
{
    struct budget *budget = lease->budget;
    struct terms whole = terms_of(grant->retries_per_minute, grant->burst);
    /* The fleet did without what the share gathered, so that becomes part of the lease. */
    uint32_t gathered = budget_in_fleet(budget) ? skim(&budget->fleet.share, 0, now_ns) : 0;
    uint32_t gained = gathered + grant->tokens;
    lease_fall_back(budget, whole, grant->members, asked_ns + LINK_NS);
    bucket_give(&budget->bucket, (uint64_t)gained * TOKEN, now_ns);
    lease->level = ask->holds + gained;
    post(&budget->fleet.board, grant, now_ns);
    if (grant->fleet_full)
        budget_note_full(budget);

    /* Asking a dry fleet again at once brings nothing, but a long pause would let it overflow.
     * With equal pauses, whoever comes after the widest gap would get the most every time. */
    bool cut_short = grant->tokens < ask->wants;
    uint64_t pause_ns = min_u64(DRY_PAUSE_NS, terms_refill_ns(whole, whole.burst_milli / 8));
    pause_ns = pause_ns / 2 + hash_pair(budget->salt, now_ns) % (pause_ns + 1);
    uint64_t wait_ns = max_u64(grant->wait_ns, ask->needy && cut_short ? pause_ns : 0);
    lease->heartbeat_ns = gathered ? now_ns : asked_ns + HEARTBEAT_NS;
    lease->need_ns = wait_ns == NEVER ? NEVER : now_ns + wait_ns;
    lease->top_up_ns = cut_short ? NEVER : now_ns;
    STORE(budget->fleet.next_lease_ns, lease->need_ns);
    if (!grant->burst)
        STORE(budget->fleet.next_lease_ns, NEVER);
}

void lease_end(struct budget *budget, uint64_t now_ns)
{
    struct fleet_tie *tie = &budget->fleet;
    bucket_tune(&budget->bucket, budget_asked_terms(budget), now_ns);
    STORE(tie->linked_until_ns, 0);
    bucket_tune(&tie->share, (struct terms){0}, now_ns);
    post(&tie->board, &(struct grant){0}, 0);
    STORE(tie->board.running_until_ns, 0);
}
