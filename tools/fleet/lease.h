/* This machine's side of the bargain: when to ask Redis for what, and what an answer does to the
 * budget. No I/O and no clock, so tests drive it in simulated time.
 *
 * Tokens leave the budget before they are offered back and enter it only after they are granted,
 * so a lost message or a killed process can lose tokens but never mint them. */
#ifndef RETRYCAP_FLEET_LEASE_H
#define RETRYCAP_FLEET_LEASE_H

#include "budget.h"

#define LEASE_TICK_NS (20 * MS_NS)   /* how often the budget is looked at */
#define HEARTBEAT_NS (2 * SECOND_NS) /* the longest time between exchanges */
#define LINK_NS (4 * SECOND_NS)      /* how long one exchange keeps the link up */

/* Amounts are in whole tokens. */
struct lease_ask {
    uint32_t holds;
    uint32_t returns;
    uint32_t wants;
    uint32_t minted; /* at most, by its share, since the link lapsed */
    bool needy;      /* it would rather queue than go without */
};

struct grant {
    uint64_t server_ms;
    uint64_t terms_server_ms;
    uint32_t retries_per_minute;
    uint32_t burst;
    uint32_t members; /* at least 1 */
    uint32_t missing;
    uint64_t fleet_milli;
    bool fleet_full;
    uint32_t tokens;
    uint64_t wait_ns; /* until its turn, if it is queueing; may be NEVER */
};

/* Starts as zeros, but for `budget`. */
struct lease {
    struct budget *budget;
    uint64_t heartbeat_ns; /* the next exchange at the latest */
    uint64_t need_ns;      /* and at the earliest, when in need */
    uint64_t top_up_ns;    /* or otherwise */
    uint64_t failures;
    uint64_t failed_ns;
    uint64_t second_began_ns;
    uint32_t spent[2]; /* in this second and the last */
    uint32_t level;    /* when last seen */
};

/* Looks at the budget. True if it is time for an exchange. */
bool lease_watch(struct lease *lease, uint64_t now_ns);

/* What to ask for now. What it returns is taken out of the budget: all of it, if `leaving`. */
struct lease_ask lease_ask(struct lease *lease, bool leaving, uint64_t now_ns);

/* Applies the answer to `ask`, which was sent at `asked_ns`. */
void lease_accept(struct lease *lease, const struct lease_ask *ask, const struct grant *grant,
                  uint64_t asked_ns, uint64_t now_ns);

/* Puts the budget on one of `members` shares of `whole`, from `from_ns` on. */
void lease_fall_back(struct budget *budget, struct terms whole, uint32_t members, uint64_t from_ns);

/* Takes the budget out of its fleet, and back to the terms that its own members asked for. */
void lease_end(struct budget *budget, uint64_t now_ns);

#endif
