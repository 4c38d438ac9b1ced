/* The figures that the report gives in total, per destination and per program. */
#ifndef RETRYCAP_REPORT_FIGURES_H
#define RETRYCAP_REPORT_FIGURES_H

#include "attempt.h"

struct spread {
    double mean;
    uint64_t p50;
    uint64_t p95;
    uint64_t max;
};

enum { HISTOGRAM_STEPS = 64, HISTOGRAM_BINS = 28 * HISTOGRAM_STEPS };

/* Starts as zeros. A percentile is always a value that was added: the exact one below 128, and
 * above that one less than 2% too high. */
struct histogram {
    uint64_t count;
    double sum;
    size_t bins_used;
    struct {
        uint32_t count;
        uint32_t max;
    } bins[HISTOGRAM_BINS];
};

void histogram_add(struct histogram *histogram, uint64_t value);
void histogram_clear(struct histogram *histogram);
struct spread histogram_spread(const struct histogram *histogram);

struct figures {
    int64_t calls;
    int64_t first_attempt_successes;
    int64_t recovered; /* calls that a retry made good */
    int64_t given_up;
    int64_t retries_sent;
    int64_t retries_refused;
    int64_t would_refuse;
    int64_t layer_retries[LAYER_COUNT]; /* sent or not */
    double failed_ms;                   /* in attempts that failed */
    double waiting_ms;                  /* between the attempts at a call */
    double held_ms;                     /* the part of that which retrycap added */
    struct spread depth;                /* of the calls that were retried; does not add up */
};

void figures_add(struct figures *sum, const struct figures *part);

static inline int64_t figures_retries(const struct figures *figures)
{
    return figures->retries_sent + figures->retries_refused;
}

static inline int64_t figures_successes(const struct figures *figures)
{
    return figures->first_attempt_successes + figures->recovered;
}

/* Attempts per call, had only `retries` been sent. 1 where there are no calls. */
static inline double amplification(const struct figures *figures, int64_t retries)
{
    return figures->calls > 0 ? (double)(figures->calls + retries) / (double)figures->calls : 1;
}

static inline double milliseconds(uint64_t duration_ns)
{
    return (double)duration_ns / (double)MS_NS;
}

#endif
