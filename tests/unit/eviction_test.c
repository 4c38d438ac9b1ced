/* Full tables: whatever floods them, a storm stays capped and a new one is seen. */
#include "expect.h"
#include "sim.h"

#include <stdio.h>

struct flood {
    unsigned calls;
    unsigned attempts; /* at each */
    enum outcome outcome;
    bool new_hosts;
};

static const struct flood floods[] = {
    {1000000, 1, OUTCOME_SUCCESS, false},  {50000, 1, OUTCOME_SUCCESS, true},
    {100000, 1, OUTCOME_TRANSIENT, false}, {50000, 1, OUTCOME_TRANSIENT, true},
    {50000, 2, OUTCOME_TRANSIENT, false},  {50000, 3, OUTCOME_TRANSIENT, false},
    {50000, 2, OUTCOME_TRANSIENT, true},
};

/* 10,000 calls a second. */
static void pour(const struct flood *flood, unsigned calls)
{
    static uint64_t serial;
    while (calls--) {
        char host[32] = "flooded";
        serial++;
        if (flood->new_hosts)
            snprintf(host, sizeof host, "host%u", (unsigned)serial);
        sim_pass(SECOND_NS / 10000);
        sim_repeat(flood->attempts, ASK(.host = host, .url = serial), ENDS(flood->outcome));
    }
}

TEST(a_storm_stays_capped_through_a_flood)
{
    enum { STORMS = 50 };
    for (const struct flood *flood = floods; flood < floods + COUNT_OF(floods); flood++) {
        sim_start("retries_per_minute = 0");
        for (unsigned url = 0; url < STORMS; url++)
            sim_repeat(100, ASK(.url = url), FAILURE);
        for (unsigned poured = 0; poured < flood->calls; poured += 10000) {
            pour(flood, 10000);
            for (unsigned url = 0; url < STORMS; url++)
                if (sim_repeat(1, ASK(.url = url), FAILURE))
                    fail_msg("flood %td evicted storm %u after %u calls", flood - floods, url,
                             poured);
        }
    }
}

TEST(new_storms_are_seen_in_a_flood)
{
    for (const struct flood *flood = floods + 1; flood < floods + COUNT_OF(floods); flood++) {
        sim_start("retries_per_minute = 0");
        pour(flood, 10000);
        for (unsigned url = 0; url < 20; url++) {
            unsigned sent = 0;
            for (int attempt = 0; attempt < 10; attempt++) {
                sent += sim_repeat(1, ASK(.url = url), FAILURE);
                pour(flood, 50);
            }
            assert_int_equal(sent, 1);
        }
    }
}

TEST(new_storms_are_seen_when_dead_ones_fill_the_tables)
{
    sim_start("retries_per_minute = 0");
    pour(&(struct flood){.attempts = 70, .outcome = OUTCOME_TRANSIENT}, 3 * CALLS_MAX);
    sim_pass(10 * SECOND_NS);
    for (int round = 0; round < 5; round++)
        for (unsigned url = 0; url < 200; url++)
            assert_fate(sim_try(ASK(.url = url), FAILURE), round ? "budget" : "first");
}

TEST(a_recurring_calls_bank_survives_a_flood)
{
    sim_start("retries_per_minute = 0");
    for (int round = 0; round < 100; round++) {
        assert_fate(sim_try(PLAIN, round % 3 ? FAILURE : SUCCESS), "first");
        pour(&floods[0], round ? BANKS_MAX : 0);
    }
}

TEST(a_large_bank_is_not_evicted_during_an_outage)
{
    sim_start("retries_per_minute = 0");
    sim_repeat(100, PLAIN, SUCCESS);
    for (int round = 0; round < 200; round++) {
        assert_fate(sim_try(PLAIN, FAILURE), "first");
        pour(&floods[0], 100);
    }
}

TEST(an_evicted_bank_keeps_its_limit_and_its_window)
{
    for (unsigned idle_s = 50; idle_s <= 60; idle_s += 10) {
        sim_start("retries_per_minute = 0\nwindow = 1m");
        sim_try(ASK(.host = "dead"), FAILURE);
        for (int round = 0; round < 4; round++) {
            sim_repeat(2, PLAIN, SUCCESS);
            pour(&floods[0], 4 * BANKS_MAX);
        }
        sim_pass(idle_s * SECOND_NS);
        assert_int_equal(sim_repeat(100, PLAIN, FAILURE), idle_s < 60 ? 1 + 8 : 1);
    }
}

TEST(a_series_that_a_success_ended_stays_ended_when_its_call_is_evicted)
{
    sim_start("retries_per_minute = 1000\nfree_repeats = 0");
    struct process sibling;
    sim_spawn(&sibling, &sim.main, "sibling");
    sim_repeat(5, PLAIN, FAILURE);
    sim_try(ASK(.by = &sibling), SUCCESS);
    pour(&floods[2], 4 * CALLS_MAX);
    sim_try(PLAIN, FAILURE);
    struct verdict verdict = sim_try(SAME_HANDLE, FAILURE);
    assert_fate(verdict, "bucket");
    assert_int_equal(verdict.depth, 1);
}

TEST(a_job_loop_stays_capped_past_the_size_of_the_process_table)
{
    sim_start("retries_per_minute = 0");
    unsigned sent = 0;
    for (int run = 0; run < 4 * PROCESSES_MAX; run++) {
        struct process job;
        sim_spawn(&job, &sim.main, "curl");
        sent += sim_repeat(1, ASK(.by = &job), FAILURE);
        sim_exit(&job);
    }
    assert_int_equal(sent, 1);
}

TEST(evicting_destinations_loses_no_count_of_first_attempts)
{
    sim_start("mode = enforce");
    pour(&floods[1], 10 * DESTINATIONS_MAX);
    uint64_t total = LOAD(sim.budget.counters[COUNTER_FIRST_ATTEMPTS]);
    for (size_t slot = 0; slot < DESTINATIONS_MAX; slot++)
        total += LOAD(sim.budget.destinations[slot].counters[COUNTER_FIRST_ATTEMPTS]);
    assert_int_equal(total, 10 * DESTINATIONS_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_storm_stays_capped_through_a_flood),
        cmocka_unit_test(new_storms_are_seen_in_a_flood),
        cmocka_unit_test(new_storms_are_seen_when_dead_ones_fill_the_tables),
        cmocka_unit_test(a_recurring_calls_bank_survives_a_flood),
        cmocka_unit_test(a_large_bank_is_not_evicted_during_an_outage),
        cmocka_unit_test(an_evicted_bank_keeps_its_limit_and_its_window),
        cmocka_unit_test(a_series_that_a_success_ended_stays_ended_when_its_call_is_evicted),
        cmocka_unit_test(a_job_loop_stays_capped_past_the_size_of_the_process_table),
        cmocka_unit_test(evicting_destinations_loses_no_count_of_first_attempts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
