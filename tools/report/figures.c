#include "figures.h"

#include <string.h>

/* Each doubling of the value has HISTOGRAM_STEPS bins. */
static size_t bin_of(uint32_t value)
{
    size_t halvings = 0;
    for (; value >= 2 * HISTOGRAM_STEPS; value /= 2)
        halvings++;
    return halvings * HISTOGRAM_STEPS + value;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
    uint32_t capped = (uint32_t)min_u64(value, UINT32_MAX);
    size_t bin = bin_of(capped);
    histogram->count++;
    histogram->sum += (double)value;
    histogram->bins_used = max_u64(histogram->bins_used, bin + 1);
    histogram->bins[bin].count++;
    histogram->bins[bin].max = (uint32_t)max_u64(histogram->bins[bin].max, capped);
}

void histogram_clear(struct histogram *histogram)
{
    memset(histogram, 0,
           offsetof(struct histogram, bins) + histogram->bins_used * sizeof histogram->bins[0]);
}

/* By nearest rank. */
static uint64_t percentile(const struct histogram *histogram, unsigned percent)
{
    uint64_t seen = 0;
    for (size_t bin = 0; bin < histogram->bins_used; bin++) {
        seen += histogram->bins[bin].count;
        if (seen * 100 >= histogram->count * percent)
            return histogram->bins[bin].max;
    }
    return 0;
}

struct spread histogram_spread(const struct histogram *histogram)
{
    if (!histogram->count)
        return (struct spread){0};
    return (struct spread){histogram->sum / (double)histogram->count, percentile(histogram, 50),
                           percentile(histogram, 95), percentile(histogram, 100)};
}

void figures_add(struct figures *sum, const struct figures *part)
{
    sum->calls += part->calls;
    sum->first_attempt_successes += part->first_attempt_successes;
    sum->recovered += part->recovered;
    sum->given_up += part->given_up;
    sum->retries_sent += part->retries_sent;
    sum->retries_refused += part->retries_refused;
    sum->would_refuse += part->would_refuse;
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        sum->layer_retries[layer] += part->layer_retries[layer];
    sum->failed_ms += part->failed_ms;
    sum->waiting_ms += part->waiting_ms;
    sum->held_ms += part->held_ms;
}
