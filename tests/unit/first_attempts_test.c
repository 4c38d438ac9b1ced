/* Promise 2: a program that never retries keeps 99% of its successes. */
#include "expect.h"
#include "traffic.h"

#define SLOWEST_NS (30 * SECOND_NS)

static const uint64_t gaps_us[] = {20000000, 1000000, 300000, 100000, 30000, 10000, 1000, 100};
static const unsigned callers[] = {0, 1, 8, 64};
static const uint64_t failure_percents[] = {1, 100, 10000}; /* of the time that a success takes */

enum { PROGRAMS = COUNT_OF(gaps_us) * COUNT_OF(callers) * COUNT_OF(failure_percents) };

/* Every rate, kind of loop and speed of failure, after eight successes. A closed loop's rate is
 * set by how long its successes take; one that would be absurdly slow pauses between calls. */
static struct traffic program(size_t index, enum style style, uint64_t *gap_ns)
{
    struct traffic traffic = {.seed = index * STYLE_COUNT + style, .style = style};
    *gap_ns = gaps_us[index % COUNT_OF(gaps_us)] * 1000;
    index /= COUNT_OF(gaps_us);
    traffic.callers = callers[index % COUNT_OF(callers)];
    uint64_t cycle_ns = traffic.callers * *gap_ns;
    traffic.success_ns = traffic.callers ? min_u64(cycle_ns, SLOWEST_NS) : 20 * MS_NS;
    traffic.gap_ns = traffic.callers ? cycle_ns - traffic.success_ns : *gap_ns;
    traffic.failure_ns =
        min_u64(traffic.success_ns * failure_percents[index / COUNT_OF(callers)] / 100, SLOWEST_NS);
    traffic.calm_ns = 8 * *gap_ns + traffic.success_ns;
    return traffic;
}

static void assert_kept(const struct traffic *traffic, double least)
{
    double kept = traffic_kept(traffic);
    if (kept < least)
        fail_msg(
            "kept %.3f: seed %u, style %d, %u callers, gap %g ms, success %g ms, failure %g ms",
            kept, (unsigned)traffic->seed, traffic->style, traffic->callers,
            (double)traffic->gap_ns / MS_NS, (double)traffic->success_ns / MS_NS,
            (double)traffic->failure_ns / MS_NS);
}

TEST(when_up_to_half_of_its_requests_fail)
{
    for (size_t i = 0; i < STYLE_COUNT * PROGRAMS * 2; i++) {
        uint64_t gap_ns;
        struct traffic traffic = program(i / 2 % PROGRAMS, (enum style)(i / 2 / PROGRAMS), &gap_ns);
        traffic.failure_percent = i % 2 ? 50 : 1 + (unsigned)(i * 7 % 49);
        traffic.trouble_ns = (i % 2 ? 3000 : 1000) * gap_ns;
        assert_kept(&traffic, 0.99);
    }
}

/* A blip that is shorter than a request is a random failure, and a closed loop with quick failures
 * makes most of its requests during blips, which makes each an outage. */
TEST(when_the_server_fails_in_blips)
{
    for (size_t i = 0; i < STYLE_COUNT * PROGRAMS; i++) {
        uint64_t gap_ns;
        struct traffic traffic = program(i % PROGRAMS, (enum style)(i / PROGRAMS), &gap_ns);
        traffic.failure_percent = (i + i / PROGRAMS) % 2 ? 50 : 10;
        traffic.blip_ns = traffic.failure_percent == 50 ? 250 * MS_NS : 50 * MS_NS;
        traffic.calm_ns += traffic.blip_ns;
        traffic.trouble_ns = max_u64(2000 * gap_ns, SECOND_NS);
        if (traffic.success_ns <= traffic.blip_ns &&
            (!traffic.callers || traffic.failure_ns >= traffic.success_ns))
            assert_kept(&traffic, 0.99);
    }
}

/* Successes are counted over a minute, or over 30,000 calls if that is less. */
static struct traffic outage(size_t index)
{
    uint64_t gap_ns;
    struct traffic traffic = program(index % PROGRAMS, (enum style)(index / PROGRAMS), &gap_ns);
    traffic.failure_percent = 100;
    traffic.calm_ns += SECOND_NS;
    traffic.trouble_ns = 2 * SECOND_NS;
    traffic.after_ns = min_u64(MINUTE_NS, 30000 * gap_ns);
    return traffic;
}

/* A closed loop of slow successes that repeats at once after quick failures is a runaway loop while
 * the outage lasts. It has few free repeats with which to notice recovery, and its other callers
 * are refused until the first slow success is back. */
static bool runs_away(const struct traffic *traffic)
{
    return traffic->callers && traffic->success_ns >= 200 * MS_NS &&
           traffic->failure_ns < traffic->success_ns;
}

TEST(through_an_outage_of_two_seconds)
{
    for (size_t i = 0; i < STYLE_COUNT * PROGRAMS; i++) {
        struct traffic traffic = outage(i);
        if (!runs_away(&traffic))
            assert_kept(&traffic, 0.99);
    }
}

TEST(but_a_slow_loop_that_ran_away_loses_up_to_two_seconds_and_one_request_after_it)
{
    for (size_t i = 0; i < STYLE_COUNT * PROGRAMS; i++) {
        struct traffic traffic = outage(i);
        if (!runs_away(&traffic))
            continue;
        sim_start("mode = enforce");
        assert_in_range(traffic_play(&traffic).last_refusal_ns, 0,
                        2100 * MS_NS + traffic.success_ns * 3 / 2);
    }
}

TEST(when_it_goes_round_more_urls_than_there_are_banks)
{
    for (unsigned urls = 2000; urls <= 32000; urls *= 2) {
        struct traffic traffic = {.urls = urls,
                                  .gap_ns = 2 * MS_NS,
                                  .success_ns = MS_NS,
                                  .failure_ns = MS_NS,
                                  .calm_ns = MINUTE_NS,
                                  .trouble_ns = 3 * MINUTE_NS,
                                  .failure_percent = 50};
        assert_kept(&traffic, 0.99);

        sim_start("mode = enforce");
        sim_try(ASK(.host = "another"), FAILURE);
        assert_true(traffic_play(&traffic).successes >= traffic_bare(&traffic) * 99 / 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(when_up_to_half_of_its_requests_fail),
        cmocka_unit_test(when_the_server_fails_in_blips),
        cmocka_unit_test(through_an_outage_of_two_seconds),
        cmocka_unit_test(
            but_a_slow_loop_that_ran_away_loses_up_to_two_seconds_and_one_request_after_it),
        cmocka_unit_test(when_it_goes_round_more_urls_than_there_are_banks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
