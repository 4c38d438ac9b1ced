/* How other subcommands see and steer a budget that `retrycap fleet` feeds. They talk to the local
 * fleet process through the budget's mapping, never to Redis.
 *
 * In a fleet, budget->bucket holds only this machine's lease and has no rate of its own: show the
 * view's figures instead, and do not tune or fill it. The mode stays a local matter. */
#ifndef RETRYCAP_FLEET_LINK_H
#define RETRYCAP_FLEET_LINK_H

#include "budget.h"
#include "text.h"

enum fleet_state {
    FLEET_LINKED,   /* it leases from the fleet's bucket */
    FLEET_FALLBACK, /* it runs on its share of the rate */
    FLEET_JOINING,  /* it has not reached Redis yet, and still runs on its own bucket */
};

struct fleet_view {
    enum fleet_state state;
    bool running; /* the fleet process is alive */

    /* As Redis last told them. Zeros while joining. */
    uint32_t retries_per_minute;
    uint32_t burst;
    uint32_t members;      /* the missing ones included */
    uint32_t missing;      /* members that have fallen back */
    uint64_t tokens_milli; /* in the fleet's bucket and in all leases */
    uint64_t heard_ago_ns; /* or NEVER */

    uint64_t local_milli; /* what this machine can spend now */
    struct terms share;   /* what it runs on in FLEET_FALLBACK */

    char error[FLEET_ERROR_SIZE]; /* the last one, in printable ASCII, with no secret; may be "" */
    uint64_t error_ago_ns;        /* or NEVER */
};

/* False if the budget is in no fleet, and no fleet process is trying to join one for it. */
bool fleet_look(const struct budget *budget, uint64_t now_ns, struct fleet_view *view);

/* "linked", "fallback" or "joining". */
const char *fleet_state_word(enum fleet_state state);

/* These change the whole fleet, and wait a few seconds at most. True means that Redis has made the
 * change and fleet_look() shows it; other members follow within 2 s. On false the cause is added
 * to `problem`. For fleet_set(), NO_LIMIT leaves a figure as it is. */
bool fleet_set(struct budget *budget, uint32_t retries_per_minute, uint32_t burst,
               struct text *problem);
bool fleet_reset(struct budget *budget, struct text *problem);

#endif
