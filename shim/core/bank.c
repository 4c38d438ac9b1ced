/* Free repeats. A call that recurs repeats after a failure without retrying, so its successes bank
 * the repeats that a few seconds of failure would cause. Banks have a table of their own: no number
 * of healthy calls can evict a failure. */
#include "parts.h"

enum {
    BANK_WAYS = 4, /* every healthy call comes here, so the set is small and evicts by age alone */
    SECONDS_BANKED = 3,
    HELD_SHARE = 4,
};

static struct bank *bank_find(struct budget *budget, uint64_t call)
{
    size_t slot = table_search(budget->bank_keys, BANKS_MAX, BANK_WAYS, call);
    return slot == NO_SLOT ? NULL : &budget->banks[slot];
}

static bool is_live(const struct bank *bank, const struct attempt *attempt, uint64_t now_ns)
{
    return bank && now_ns < LOAD(bank->banked_ns) + attempt->policy->window_ns;
}

/* The slot that has gone longest without a success, if large banks are `credit_ns` younger. */
static inline size_t idlest(const struct budget *budget, uint64_t call, uint64_t credit_ns)
{
    size_t first = table_set(BANKS_MAX, BANK_WAYS, call);
    size_t slot = first;
    uint64_t oldest_ns = NEVER;
#pragma GCC unroll 4
    for (size_t way = first; way < first + BANK_WAYS; way++) {
        uint64_t banked_ns = LOAD(budget->banks[way].banked_ns);
        if (credit_ns && LOAD(budget->banks[way].peak) > SMALL_BANK)
            banked_ns += credit_ns;
        if (banked_ns < oldest_ns) {
            oldest_ns = banked_ns;
            slot = way;
        }
    }
    return slot;
}

APART static void shelve(struct budget *budget, size_t slot, const struct policy *policy)
{
    const struct bank *bank = &budget->banks[slot];
    struct shelved shelved = {LOAD(bank->banked_ns), LOAD(bank->balance)};
    if (shelved.balance)
        shelf_put(budget, LOAD(budget->bank_keys[slot]), shelved, policy->window_ns);
}

/* While calls are failing, a large bank with no fresh success may be in use. */
APART static size_t idlest_in_trouble(const struct budget *budget, uint64_t call)
{
    return idlest(budget, call, SECONDS_BANKED * SECOND_NS);
}

/* A healthy program whose calls never recur has no use for the shelf, and pays neither time nor
 * memory for it. Only a sample of its banks goes there, to show whether they do. */
static size_t make_room(struct budget *budget, const struct attempt *attempt, uint64_t now_ns)
{
    bool calm = LIKELY(now_ns > LOAD(budget->failing_until_ns));
    size_t slot =
        calm ? idlest(budget, attempt->call, 0) : idlest_in_trouble(budget, attempt->call);
    if (UNLIKELY(shelf_samples(attempt->call)) && shelf_has(budget, attempt->call))
        STORE(budget->goes_round, true);
    if (!calm || LOAD(budget->goes_round) || shelf_samples(LOAD(budget->bank_keys[slot])))
        shelve(budget, slot, attempt->policy);
    return slot;
}

/* Makes `bank`, or else a slot that is free to take, the call's, with one success or with none. */
static struct bank *bank_open(struct budget *budget, struct bank *bank,
                              const struct attempt *attempt, uint32_t successes, uint64_t now_ns)
{
    if (!bank) {
        size_t slot = make_room(budget, attempt, now_ns);
        STORE(budget->bank_keys[slot], attempt->call);
        bank = &budget->banks[slot];
    }
    uint32_t balance = (uint32_t)min_u64(successes * attempt->policy->free_repeats, SMALL_BANK);
    STORE(bank->balance, balance);
    STORE(bank->peak, balance);
    STORE(bank->this_second, successes);
    STORE(bank->last_second, 0);
    STORE(bank->second_began_ns, now_ns);
    return bank;
}

/* Counts a success, and returns those of the last second: all of the current second's, and the
 * share of the previous one's that the last second still covers. */
static uint64_t count_success(struct bank *bank, uint64_t now_ns)
{
    uint64_t began_ns = LOAD(bank->second_began_ns);
    uint64_t age_ns = now_ns - began_ns;
    if (UNLIKELY(now_ns < began_ns)) {
        age_ns = 0;
    } else if (UNLIKELY(age_ns >= SECOND_NS)) {
        bool adjacent = age_ns < 2 * SECOND_NS;
        age_ns = adjacent ? age_ns - SECOND_NS : 0;
        if (CAS(bank->second_began_ns, &began_ns, now_ns - age_ns)) {
            uint32_t ended = SWAP(bank->this_second, 0);
            STORE(bank->last_second, adjacent ? ended : 0);
        }
    }
    return ADD(bank->this_second, 1) + 1 +
           LOAD(bank->last_second) * (SECOND_NS - age_ns) / SECOND_NS;
}

/* Failures are often far quicker than successes, so a loop can empty its bank in the first moments
 * of an outage and then miss the recovery. The last quarter of a large bank is therefore let out
 * evenly over the seconds that the bank stands for. */
static uint64_t held_back(const struct bank *bank, uint64_t now_ns)
{
    uint64_t peak = LOAD(bank->peak);
    uint64_t span_ns = SECONDS_BANKED * SECOND_NS;
    uint64_t left_ns = excess(span_ns, excess(now_ns, LOAD(bank->banked_ns)));
    return peak > SMALL_BANK ? (peak / HELD_SHARE * left_ns + span_ns - 1) / span_ns : 0;
}

static uint32_t add_success(struct bank *bank, const struct attempt *attempt, uint64_t now_ns)
{
    uint64_t deposit = attempt->policy->free_repeats;
    uint64_t limit = max_u64(SMALL_BANK, SECONDS_BANKED * count_success(bank, now_ns));
    uint32_t before = LOAD(bank->balance);
    /* Slow successes go on arriving after an outage has begun, and must not let the rest out. */
    uint64_t kept = 0;
    if (UNLIKELY(before < LOAD(bank->peak)))
        kept = min_u64(HELD_SHARE * min_u64(held_back(bank, now_ns), before), limit);
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        uint32_t after = (uint32_t)min_u64(before + deposit, limit);
        if (CAS(bank->balance, &before, after)) {
            STORE(bank->peak, (uint32_t)max_u64(after, kept));
            return (uint32_t)excess(after, before);
        }
    }
    return 0;
}

uint32_t bank_deposit(struct budget *budget, const struct attempt *attempt, bool fell_back,
                      uint64_t now_ns)
{
    struct bank *bank = bank_find(budget, attempt->call);
    uint32_t added;
    if (is_live(bank, attempt, now_ns)) {
        added = add_success(bank, attempt, now_ns);
    } else {
        bank = bank_open(budget, bank, attempt, 1, now_ns);
        added = LOAD(bank->peak);
    }
    STORE(bank->banked_ns, now_ns);
    STORE(bank->falls_back, fell_back);
    return added;
}

void bank_undo(struct budget *budget, const struct attempt *attempt)
{
    struct bank *bank = bank_find(budget, attempt->call);
    if (!bank || !attempt->banked)
        return;
    uint32_t balance = LOAD(bank->balance);
    for (int tries = 0; tries < CAS_TRIES; tries++)
        if (CAS(bank->balance, &balance, (uint32_t)excess(balance, attempt->banked)))
            break;
    STORE(bank->this_second, (uint32_t)excess(LOAD(bank->this_second), 1));
}

/* The call's bank, with whatever it had on the shelf; or NULL. */
static struct bank *bank_recall(struct budget *budget, const struct attempt *attempt,
                                uint64_t now_ns)
{
    struct bank *bank = bank_find(budget, attempt->call);
    bool live = is_live(bank, attempt, now_ns);
    struct shelved shelved = shelf_take(budget, attempt->call);
    if (!shelved.balance || excess(now_ns, shelved.banked_ns) >= attempt->policy->window_ns)
        return live ? bank : NULL;
    if (!live) {
        bank = bank_open(budget, bank, attempt, 0, now_ns);
        STORE(bank->banked_ns, shelved.banked_ns);
        STORE(bank->falls_back, false);
    }
    ADD(bank->balance, (uint32_t)min_u64(shelved.balance, excess(SMALL_BANK, LOAD(bank->balance))));
    return bank;
}

bool bank_withdraw(struct budget *budget, const struct attempt *attempt, uint64_t now_ns)
{
    struct bank *bank = bank_recall(budget, attempt, now_ns);
    if (!bank || !attempt->policy->free_repeats)
        return false;
    uint64_t floor = held_back(bank, now_ns);
    uint32_t balance = LOAD(bank->balance);
    for (int tries = 0; tries < CAS_TRIES && balance > floor; tries++)
        if (CAS(bank->balance, &balance, balance - 1))
            return true;
    return false;
}

void bank_refund(struct budget *budget, const struct attempt *attempt)
{
    struct bank *bank = bank_find(budget, attempt->call);
    if (bank)
        ADD(bank->balance, 1);
}

bool bank_expects_fallback(struct budget *budget, const struct attempt *attempt, uint64_t now_ns)
{
    const struct bank *bank = bank_find(budget, attempt->call);
    return is_live(bank, attempt, now_ns) && LOAD(bank->falls_back);
}
