/* Promises 1 and 3 over seeded random traffic: the cap is exact, and nothing is locked out. */
#include "expect.h"
#include "traffic.h"

#include <stdio.h>

#define PICK(choices) (choices)[sim_random(&seed, COUNT_OF(choices))]

static const uint32_t rates[] = {1, 7, 60, 600, 30000};
static const uint32_t bursts[] = {0, 1, 2, 60, 500};

/* An outage of up to 5,000 calls, with from one call in 20 s to 10,000 a second. */
static struct traffic outage(uint64_t seed)
{
    static const uint64_t gaps_us[] = {100, 1000, 10000, 100000, 1000000, 20000000};
    static const unsigned callers[] = {0, 0, 1, 8, 64};
    static const uint64_t failure_percents[] = {1, 100, 10000};
    struct traffic traffic = {.seed = seed, .failure_percent = 100};
    uint64_t gap_ns = PICK(gaps_us) * 1000;
    traffic.style = (enum style)sim_random(&seed, STYLE_RESET_CONNECTS);
    traffic.callers = PICK(callers);
    traffic.gap_ns = traffic.callers ? 0 : gap_ns;
    traffic.success_ns =
        min_u64(traffic.callers ? traffic.callers * gap_ns : 20 * MS_NS, SECOND_NS);
    traffic.failure_ns = traffic.success_ns * PICK(failure_percents) / 100;
    traffic.trouble_ns = min_u64(5000 * gap_ns, traffic.callers ? 5 * SECOND_NS : 4 * MINUTE_NS);
    return traffic;
}

TEST(a_dead_server_gets_the_burst_the_refill_and_probes_and_no_more)
{
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = ~round;
        uint64_t rate = PICK(rates), burst = PICK(bursts);
        struct traffic traffic = outage(round);
        sim_start("retries_per_minute = %u\nburst = %u", (unsigned)rate, (unsigned)burst);
        struct played played = traffic_play(&traffic);
        assert_in_range(played.sent_in_trouble - played.probes, 0,
                        burst + rate * traffic.trouble_ns / MINUTE_NS);
        assert_in_range(played.probes, 0, traffic.trouble_ns / (10 * SECOND_NS));
    }
}

/* Until the first reset the server looks healthy, and each connect made by then banks repeats. */
TEST(a_server_that_accepts_and_resets_gets_no_more_than_that_and_what_its_first_accepts_banked)
{
    for (uint64_t round = 1; round <= 100; round++) {
        struct traffic traffic = outage(round);
        traffic.style = STYLE_RESET_CONNECTS;
        traffic.failure_ns = min_u64(traffic.failure_ns, 500 * MS_NS);
        uint64_t accepted =
            traffic.callers ? traffic.callers : 5 + traffic.failure_ns / traffic.gap_ns;
        sim_start("mode = enforce");
        struct played played = traffic_play(&traffic);
        assert_in_range(played.sent_in_trouble - played.probes, 0,
                        60 + traffic.trouble_ns / SECOND_NS + 4 * accepted);
    }
}

TEST(a_busy_past_adds_only_earned_tokens_and_three_seconds_of_traffic)
{
    for (uint64_t round = 1; round <= 60; round++) {
        struct traffic traffic = outage(round);
        uint64_t gap_ns = traffic.callers ? traffic.success_ns / traffic.callers : traffic.gap_ns;
        traffic.calm_ns = max_u64(3 * SECOND_NS, 100 * gap_ns);
        traffic.trouble_ns = max_u64(traffic.trouble_ns, 10 * SECOND_NS);
        sim_start("mode = enforce");
        struct played played = traffic_play(&traffic);
        /* A second of random traffic can hold more than its share. */
        uint64_t free_repeats = 3 * (SECOND_NS / gap_ns * 11 / 10 + 10);
        assert_in_range(played.sent_in_trouble - played.probes, 0,
                        60 + traffic.trouble_ns / SECOND_NS + 60 + free_repeats);
    }
}

TEST(a_runaway_loop_gets_all_of_the_refill_but_the_reserve)
{
    for (size_t i = 0; i < COUNT_OF(rates) * (COUNT_OF(bursts) - 2); i++) {
        uint32_t rate = rates[i % COUNT_OF(rates)], burst = bursts[2 + i / COUNT_OF(rates)];
        sim_start(PLAIN_BUCKET "window = 1h\nretries_per_minute = %u\nburst = %u", rate, burst);
        uint64_t began_ns = sim.now_ns;
        unsigned sent = sim_repeat(1000, PLAIN, FAILURE) - 1;
        for (int step = 0; step < 10000; step++) {
            sim_pass(MINUTE_NS / rate / 200);
            sent += sim_repeat(1, PLAIN, FAILURE);
        }
        uint64_t cap = burst + rate * (sim.now_ns - began_ns) / MINUTE_NS;
        assert_in_range(sent, cap - max_u64(1, burst / 20) - 1, cap);
    }
}

TEST(any_loop_notices_recovery_within_the_reserve_and_one_token)
{
    for (uint64_t round = 1; round <= 100; round++) {
        struct traffic traffic = outage(round);
        traffic.style = round % 2 ? STYLE_REQUESTS : STYLE_REFUSED_CONNECTS;
        traffic.failure_ns = min_u64(traffic.failure_ns, traffic.success_ns);
        traffic.gap_ns = traffic.gap_ns ? max_u64(traffic.gap_ns, MS_NS) : MS_NS;
        traffic.after_ns = 8 * SECOND_NS;
        sim_start("mode = enforce");
        assert_in_range(traffic_play(&traffic).last_refusal_ns, 0,
                        4 * SECOND_NS + 3 * traffic.success_ns + 10 * traffic.gap_ns);
    }
}

TEST(runaway_loops_cannot_keep_another_destination_from_retrying)
{
    static const unsigned runaway_counts[] = {1, 2, 10, 100};
    for (size_t i = 0; i < COUNT_OF(runaway_counts); i++) {
        uint64_t seed = i;
        uint64_t due_ns = 0;
        sim_start("mode = enforce");
        for (int step = 0; step < 30000; step++) {
            char host[32];
            snprintf(host, sizeof host, "runaway%u",
                     (unsigned)sim_random(&seed, runaway_counts[i]));
            sim_repeat(2, ASK(.host = host), FAILURE);
            sim_pass(10 * MS_NS);
            if (step < 1500 || sim.now_ns < due_ns)
                continue;
            sim_try(ASK(.url = (uint64_t)step), FAILURE);
            assert_fate(sim_try(ASK(.url = (uint64_t)step), SUCCESS), "bucket");
            due_ns = sim.now_ns + 11 * SECOND_NS;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dead_server_gets_the_burst_the_refill_and_probes_and_no_more),
        cmocka_unit_test(
            a_server_that_accepts_and_resets_gets_no_more_than_that_and_what_its_first_accepts_banked),
        cmocka_unit_test(a_busy_past_adds_only_earned_tokens_and_three_seconds_of_traffic),
        cmocka_unit_test(a_runaway_loop_gets_all_of_the_refill_but_the_reserve),
        cmocka_unit_test(any_loop_notices_recovery_within_the_reserve_and_one_token),
        cmocka_unit_test(runaway_loops_cannot_keep_another_destination_from_retrying),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
