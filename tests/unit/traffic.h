/* A program's traffic against a failing server, played through the simulator. The program sends the
 * same requests whatever becomes of them. Chance is drawn so that two plays differ only by what
 * retrycap refused. */
#ifndef RETRYCAP_TESTS_TRAFFIC_H
#define RETRYCAP_TESTS_TRAFFIC_H

#include "sim.h"

enum style {
    STYLE_REQUESTS,      /* each on a new handle */
    STYLE_MIXED_HANDLES, /* half of them on a handle that is used again */
    STYLE_REFUSED_CONNECTS,
    STYLE_RESET_CONNECTS, /* the server accepts, and then answers or resets */
    STYLE_COUNT
};

struct traffic {
    uint64_t seed;
    enum style style;
    unsigned callers; /* of a closed loop; 0: an open loop, with random arrivals */
    unsigned urls;    /* that it picks from; 0 is 1 */
    uint64_t gap_ns;  /* the mean: between arrivals, or from a caller's outcome to its next call */
    uint64_t success_ns, failure_ns; /* how long each takes, give or take a half */

    /* The server is healthy for `calm_ns`. Then, for `trouble_ns`, a share of requests fail: at
     * random, or all that come during a blip of `blip_ns`. After `after_ns` more, calls stop. */
    uint64_t calm_ns, trouble_ns, after_ns;
    unsigned failure_percent;
    uint64_t blip_ns;
};

struct played {
    uint64_t successes;
    uint64_t refusals;
    uint64_t sent_in_trouble; /* that began after the first failure, and after the last success */
    uint64_t probes;          /* among those */
    uint64_t last_refusal_ns; /* from the end of the trouble; 0 if there was none after it */
};

/* Call sim_start() first. */
struct played traffic_play(const struct traffic *traffic);

/* Its successes without retrycap. */
uint64_t traffic_bare(const struct traffic *traffic);

/* The share of its successes that the program keeps under default settings. */
double traffic_kept(const struct traffic *traffic);

#endif
