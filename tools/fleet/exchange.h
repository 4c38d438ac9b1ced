/* One round trip to the fleet's bucket: the arguments and the reply of bucket.lua. */
#ifndef RETRYCAP_FLEET_EXCHANGE_H
#define RETRYCAP_FLEET_EXCHANGE_H

#include "lease.h"
#include "server.h"

enum errand { ERRAND_NONE, ERRAND_SET, ERRAND_SET_IF_ALONE, ERRAND_RESET, ERRAND_LEAVE };

struct request {
    const char *budget_name;
    uint64_t member;
    enum errand errand;
    uint32_t new_retries_per_minute; /* or NO_LIMIT: as it is */
    uint32_t new_burst;
    const struct fleet_board *known; /* founds the fleet, or restores it, if Redis has none */
    struct lease_ask ask;
};

bool exchange_prepare(struct server *server, struct text *problem);

/* After exchange_prepare(). On false, Redis may or may not have acted. */
bool exchange(struct server *server, const struct request *request, struct grant *grant,
              struct text *problem);

#endif
