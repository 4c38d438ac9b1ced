#include "timeline.h"

#include <math.h>

enum { RISING_RETRIES_MIN = 20 };

const char *const lane_words[LANE_COUNT] = {"first_attempts", "retries_sent", "would_refuse",
                                            "retries_refused"};

static uint64_t round_width_ns(uint64_t length_ns)
{
    static const uint32_t widths_ms[] = {
        1,    2,     5,     10,    20,     50,     100,    200,     500,     1000,     2000,
        5000, 10000, 30000, 60000, 120000, 300000, 600000, 1800000, 3600000, 10800000, 21600000};
    for (size_t index = 0; index < COUNT_OF(widths_ms); index++)
        if (length_ns / (widths_ms[index] * MS_NS) < TIMELINE_BINS_MAX)
            return widths_ms[index] * MS_NS;
    uint64_t day_ns = MINUTE_NS * 60 * 24;
    return (length_ns / TIMELINE_BINS_MAX / day_ns + 1) * day_ns;
}

void timeline_open(struct timeline *timeline, uint64_t began_ns, uint64_t first_retry_ns,
                   uint64_t ended_ns)
{
    uint64_t width_ns = round_width_ns(ended_ns - began_ns);
    *timeline = (struct timeline){
        .bins = {began_ns, width_ns, (ended_ns - began_ns) / width_ns + 1},
        .parts = {first_retry_ns, excess(ended_ns, first_retry_ns) / RISING_PARTS + 1,
                  RISING_PARTS},
    };
}

static void spread_over(const struct bins *bins, double *values, const struct event *event,
                        double amount)
{
    uint64_t from_ns = excess(event_began_ns(event), bins->began_ns);
    uint64_t to_ns = from_ns + event->span_ns + 1;
    for (uint64_t bin = from_ns / bins->width_ns; bin < bins->count && bin * bins->width_ns < to_ns;
         bin++) {
        uint64_t overlap_ns =
            min_u64(to_ns, (bin + 1) * bins->width_ns) - max_u64(from_ns, bin * bins->width_ns);
        values[bin] += amount * (double)overlap_ns / (double)(to_ns - from_ns);
    }
}

void timeline_add(struct timeline *timeline, const struct event *event)
{
    static const enum lane retry_lanes[DECISION_COUNT] = {
        [DECISION_SENT] = LANE_RETRIES_SENT,
        [DECISION_REFUSED] = LANE_REFUSED,
        [DECISION_WOULD_REFUSE] = LANE_WOULD_REFUSE,
    };
    const struct logged_attempt *attempt = &event->attempt;
    double *firsts = timeline->lanes[LANE_FIRST_ATTEMPTS];
    if (event->type == EVENT_SUMMARY) {
        /* The first attempts that failed have records of their own, with exact times. */
        spread_over(&timeline->bins, firsts, event,
                    (double)event->summary.totals[TOTAL_FIRST_ATTEMPT_SUCCESSES]);
    } else if (event_is_retry(event)) {
        spread_over(&timeline->bins, timeline->lanes[retry_lanes[attempt->decision]], event,
                    attempt->count);
        spread_over(&timeline->parts, timeline->retries_by_part, event, attempt->count);
    } else if (event->type == EVENT_ATTEMPT && !attempt->depth &&
               !outcome_is_good(attempt->outcome)) {
        bool withdrawn = attempt->amends && attempt->outcome == OUTCOME_FALLBACK;
        spread_over(&timeline->bins, firsts, event, withdrawn ? -1.0 : attempt->count);
    }
}

void timeline_find_rise(const struct timeline *timeline, struct finding *finding)
{
    const double *retries = timeline->retries_by_part;
    if (timeline->parts.width_ns < SECOND_NS || retries[2] < RISING_RETRIES_MIN ||
        retries[1] < retries[0] || retries[2] <= retries[1] || retries[2] < 2 * retries[0])
        return;
    double minutes = (double)timeline->parts.width_ns / (double)MINUTE_NS;
    finding->retries = (uint64_t)(retries[2] + 0.5);
    finding->cases = 1;
    finding->span_ms = milliseconds(timeline->parts.width_ns);
    finding->worst =
        (struct evidence){finding->retries, retries[0] / minutes, retries[2] / minutes, {0}};
}

double timeline_peak(const struct timeline *timeline, enum lane lane)
{
    double peak = 0;
    for (size_t bin = 0; bin < timeline->bins.count; bin++)
        peak = fmax(peak, timeline->lanes[lane][bin]);
    return peak;
}
