/* Puts one logged attempt, or one summary's healthy calls, before the real core, and counts its
 * verdicts. The core observes, so it never waits and the log's times stand. */
#ifndef RETRYCAP_REPORT_REHEARSAL_H
#define RETRYCAP_REPORT_REHEARSAL_H

#include "cast.h"
#include "report.h"

enum { SUCCESSES_KEPT = 256 };

/* One attempt under way. */
struct take {
    struct role role;
    struct attempt attempt;
    bool refused; /* in this replay */
};

struct rehearsal {
    struct cast cast;
    struct budget budget;
    struct run run;
    struct prediction *prediction;
    bool counts_across_series; /* max_attempts is set somewhere */
    uint64_t serial;
    struct take successes[SUCCESSES_KEPT]; /* retries whose success the log may yet take back */
};

/* `rehearsal` is all zeros. Changes `settings` to observe. */
void rehearsal_open(struct rehearsal *rehearsal, struct settings *settings,
                    struct prediction *prediction);

/* A new run on a new budget. */
void rehearsal_reset(struct rehearsal *rehearsal, uint64_t began_ns);

/* True if the attempt would be refused. */
bool rehearse_begin(struct rehearsal *rehearsal, struct take *take, const struct event *event,
                    uint64_t now_ns);

/* The take stands for `count` of the event's attempts. */
void rehearse_end(struct rehearsal *rehearsal, struct take *take, const struct event *event,
                  uint64_t count, uint64_t now_ns);

void rehearse_take_back(struct rehearsal *rehearsal, const struct event *event, uint64_t now_ns);
void rehearse_successes(struct rehearsal *rehearsal, const struct event *summary, uint64_t count,
                        uint64_t now_ns);

#endif
