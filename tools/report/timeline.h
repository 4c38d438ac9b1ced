/* Attempts over time, in bins of a round width. */
#ifndef RETRYCAP_REPORT_TIMELINE_H
#define RETRYCAP_REPORT_TIMELINE_H

#include "findings.h"

enum { TIMELINE_BINS_MAX = 72, RISING_PARTS = 3 };

enum lane { LANE_FIRST_ATTEMPTS, LANE_RETRIES_SENT, LANE_WOULD_REFUSE, LANE_REFUSED, LANE_COUNT };

extern const char *const lane_words[LANE_COUNT];

/* Bins of one width. Whatever a record says of a span of time is spread evenly over it. */
struct bins {
    uint64_t began_ns;
    uint64_t width_ns;
    size_t count;
};

struct timeline {
    struct bins bins;
    double lanes[LANE_COUNT][TIMELINE_BINS_MAX]; /* an attempt is in one lane only */
    struct bins parts;                           /* from the first retry to the log's end */
    double retries_by_part[RISING_PARTS];
};

void timeline_open(struct timeline *timeline, uint64_t began_ns, uint64_t first_retry_ns,
                   uint64_t ended_ns);
void timeline_add(struct timeline *timeline, const struct event *event);
void timeline_find_rise(const struct timeline *timeline, struct finding *finding);
double timeline_peak(const struct timeline *timeline, enum lane lane);

#endif
