/* Stand-in processes for the replay. The core tells layers apart by processes and their ancestry,
 * which a log does not hold, so the cast makes up ones in which it finds the logged layers. */
#ifndef RETRYCAP_REPORT_CAST_H
#define RETRYCAP_REPORT_CAST_H

#include "core.h"
#include "event.h"

enum { CAST_DEPTH = 2 * JOB_LAYERS_MAX + 1, ROLES_MAX = 16384 };

/* The process that a series is in now. Only a series with a job retry needs one kept. */
struct role {
    uint64_t series;
    uint64_t process;
    uint32_t generations[CAST_DEPTH]; /* of its ancestors, the root first */
    uint8_t job_count;
    uint8_t innermost; /* the ancestor behind the first of the log's job layers */
};

struct cast {
    struct core core; /* first, so that its callbacks find the rest */
    struct role on_stage;
    uint32_t generation;
    struct role roles[ROLES_MAX];
};

/* `cast` is all zeros. */
void cast_open(struct cast *cast);

/* The role in which the event's next attempt is made. `first_process` is where its series began. */
struct role cast_role(struct cast *cast, const struct event *event, uint64_t series,
                      uint64_t first_process);

/* Makes cast->core that process. */
void cast_enter(struct cast *cast, const struct role *role, uint64_t now_ns);

#endif
