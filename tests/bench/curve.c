/* Prints the share of its successes that a program which never retries keeps under default
 * settings. Time is simulated, so the figures are the same on every machine. */
#include "../unit/traffic.h"

#include <stdio.h>

enum { SEEDS = 3 };

static const unsigned rates[] = {1, 10, 100, 1000};
static const unsigned failure_percents[] = {10, 30, 50, 60, 70, 75, 80, 90, 95};
static const unsigned outages_s[] = {1, 2, 3, 4, 5, 10};

static struct traffic with_failures(unsigned percent)
{
    return (struct traffic){.failure_percent = percent, .trouble_ns = 4 * MINUTE_NS};
}

static struct traffic with_outage(unsigned seconds)
{
    return (struct traffic){
        .failure_percent = 100, .trouble_ns = seconds * SECOND_NS, .after_ns = MINUTE_NS};
}

/* The calm before the trouble is played alone too, so that its successes can be left out. */
static double percent_kept(struct traffic traffic, unsigned rate)
{
    traffic.gap_ns = SECOND_NS / rate;
    traffic.success_ns = traffic.failure_ns = 20 * MS_NS;
    traffic.calm_ns = 10 * SECOND_NS;
    uint64_t capped = 0, bare = 0;
    for (traffic.seed = 1; traffic.seed <= SEEDS; traffic.seed++) {
        struct traffic calm = traffic;
        calm.trouble_ns = calm.after_ns = 0;
        sim_start("mode = enforce");
        capped += traffic_play(&traffic).successes - traffic_bare(&calm);
        bare += traffic_bare(&traffic) - traffic_bare(&calm);
    }
    return 100 * (double)capped / (double)bare;
}

static void print_table(const char *heading, const char *unit, const unsigned *rows, size_t count,
                        struct traffic (*trouble)(unsigned))
{
    printf("\n| %s |", heading);
    for (size_t rate = 0; rate < COUNT_OF(rates); rate++)
        printf(" %u/s |", rates[rate]);
    printf("\n|---|");
    for (size_t rate = 0; rate < COUNT_OF(rates); rate++)
        printf("---|");
    for (size_t row = 0; row < count; row++) {
        printf("\n| %u%s |", rows[row], unit);
        for (size_t rate = 0; rate < COUNT_OF(rates); rate++)
            printf(" %.1f%% |", percent_kept(trouble(rows[row]), rates[rate]));
    }
    printf("\n");
}

int main(void)
{
    printf("Successes kept by identical requests that are never retried. They arrive at random\n"
           "and take 20 ms; the trouble follows 10 healthy seconds.\n");
    print_table("Requests that fail, for 4 minutes", "%", failure_percents,
                COUNT_OF(failure_percents), with_failures);
    print_table("Outage, and the minute after it", " s", outages_s, COUNT_OF(outages_s),
                with_outage);
    return 0;
}
