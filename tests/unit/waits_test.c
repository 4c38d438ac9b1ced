/* Retries that are held back: for the server's time, for backoff, and for their turn. */
#include "expect.h"
#include "sim.h"

enum { SAMPLES = 200 };

TEST(an_early_retry_waits_for_the_servers_time_and_up_to_a_fifth_more)
{
    static const uint64_t asked_ms[] = {20, 100, 1000, 8000};
    for (size_t i = 0; i < COUNT_OF(asked_ms); i++) {
        uint64_t asked_ns = asked_ms[i] * MS_NS;
        uint64_t least_ns = NEVER, most_ns = 0;
        sim_start("retries_per_minute = 100000");
        sim_try(BLOCKING, THROTTLED(asked_ns));
        for (int sample = 0; sample < SAMPLES; sample++) {
            uint64_t waited_ns = sim_try(BLOCKING, THROTTLED(asked_ns)).waited_ns;
            least_ns = min_u64(least_ns, waited_ns);
            most_ns = max_u64(most_ns, waited_ns);
        }
        assert_in_range(least_ns, asked_ns, asked_ns * 21 / 20 + 2 * MS_NS);
        assert_in_range(most_ns, asked_ns * 23 / 20, asked_ns * 6 / 5 + 2 * MS_NS);
    }
}

TEST(an_early_retry_that_cannot_wait_is_refused_at_once_and_told_when_to_return)
{
    static const struct {
        const char *settings;
        uint64_t patience_ns;
    } cases[] = {{"", 0}, {"", 4 * SECOND_NS}, {"max_wait = 4s", NEVER}, {"max_wait = 0", NEVER}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sim_start("%s", cases[i].settings);
        struct ask ask = {.patience_ns = cases[i].patience_ns};
        sim_try(ask, THROTTLED(5 * SECOND_NS));
        struct verdict verdict = sim_try(ask, SUCCESS);
        assert_fate(verdict, "retry_after");
        assert_int_equal(verdict.waited_ns, 0);
        assert_in_range(verdict.retry_in_ns, 4900 * MS_NS, 5 * SECOND_NS);
        sim_pass(verdict.retry_in_ns);
        assert_fate(sim_try(ask, SUCCESS), "bucket");
    }
}

TEST(jitter_stays_within_max_wait_and_the_callers_time_out)
{
    sim_start("retries_per_minute = 100000");
    for (unsigned url = 0; url < SAMPLES; url++) {
        struct ask ask = {.url = url, .patience_ns = url % 2 ? NEVER : 9600 * MS_NS};
        sim_try(ask, THROTTLED(9500 * MS_NS));
        assert_in_range(sim_try(ask, SUCCESS).waited_ns, 9500 * MS_NS,
                        min_u64(ask.patience_ns - 1, 10 * SECOND_NS));
    }
}

TEST(a_wait_as_long_as_max_wait_is_made)
{
    sim_start("max_wait = 2s");
    assert_int_equal(sim_repeat(10, BLOCKING, THROTTLED(2 * SECOND_NS)), 10);
}

TEST(a_client_that_waited_by_itself_is_not_held)
{
    sim_start("mode = enforce");
    sim_try(PLAIN, THROTTLED(2 * SECOND_NS));
    sim_pass(2 * SECOND_NS - 40 * MS_NS);
    assert_fate(sim_try(PLAIN, SUCCESS), "bucket");
}

TEST(a_thread_is_not_held_to_the_time_that_a_later_one_was_told)
{
    sim_start("mode = enforce");
    struct attempt later = sim_begin(PLAIN);
    sim_try(PLAIN, THROTTLED(2 * SECOND_NS));
    sim_pass(SECOND_NS);
    core_settle(&sim.main.core, &later, &THROTTLED(2 * SECOND_NS), sim.now_ns);
    for (int round = 0; round < 10; round++) {
        sim_pass(SECOND_NS);
        assert_fate(sim_try(PLAIN, THROTTLED(2 * SECOND_NS)), "bucket");
    }
}

/* Callers have no identity, so the loop can also come back in the place of the one that gave up. */
TEST(each_caller_that_was_told_a_time_lets_one_retry_through_at_that_time)
{
    sim_start("mode = enforce");
    struct attempt quitter = sim_begin(BLOCKING);
    sim_try(BLOCKING, THROTTLED(SECOND_NS));
    core_settle(&sim.main.core, &quitter, &THROTTLED(SECOND_NS), sim.now_ns);
    uint64_t began_ns = sim.now_ns;
    sim_repeat(20, BLOCKING, THROTTLED(SECOND_NS));
    assert_true(sim.now_ns - began_ns >= 20 / 2 * SECOND_NS);
}

TEST(the_servers_time_is_capped_at_the_window_and_can_be_ignored)
{
    sim_start("window = 1m");
    sim_try(PLAIN, THROTTLED(NEVER));
    assert_in_range(sim_try(PLAIN, SUCCESS).retry_in_ns, 59 * SECOND_NS, MINUTE_NS);
    sim_pass(MINUTE_NS);
    assert_fate(sim_try(PLAIN, SUCCESS), "first");

    sim_start("retry_after = ignore");
    sim_try(PLAIN, THROTTLED(MINUTE_NS));
    assert_fate(sim_try(PLAIN, SUCCESS), "bucket");
}

TEST(the_servers_time_binds_the_next_run_of_a_job)
{
    sim_start("mode = enforce");
    for (int run = 0; run < 3; run++) {
        struct process job;
        sim_spawn(&job, &sim.main, "curl");
        assert_fate(sim_try(ASK(.by = &job), THROTTLED(MINUTE_NS)), run ? "retry_after" : "first");
        sim_exit(&job);
    }
}

TEST(held_retries_leave_one_at_a_time_while_their_wait_lasts)
{
    sim_start("mode = enforce");
    struct core *core = &sim.main.core;
    struct attempt held[3];
    for (unsigned url = 0; url < COUNT_OF(held); url++) {
        struct ask ask = {.url = url, .patience_ns = NEVER};
        sim_try(ask, THROTTLED(SECOND_NS));
        assert_int_not_equal(sim_open(&held[url], ask), 0);
    }
    sim_pass(2 * SECOND_NS);
    assert_int_equal(core_judge(core, &held[0], NEVER, sim.now_ns), 0);
    assert_int_not_equal(core_judge(core, &held[1], NEVER, sim.now_ns), 0);
    core_settle(core, &held[0], &SUCCESS, sim.now_ns);
    assert_int_equal(core_judge(core, &held[1], NEVER, sim.now_ns), 0);

    for (uint64_t until_ns = sim.now_ns; until_ns;)
        until_ns = core_judge(core, &held[2], NEVER, sim.now_ns = until_ns);
    assert_fate(held[2].verdict, "bucket");
    assert_in_range(held[2].verdict.waited_ns, 9900 * MS_NS, 10 * SECOND_NS);
}

TEST(held_retries_need_no_token_once_their_call_has_succeeded)
{
    for (int recovers = 0; recovers <= 1; recovers++) {
        sim_start("retries_per_minute = 1");
        struct core *core = &sim.main.core;
        struct attempt held[2];
        sim_try(BLOCKING, THROTTLED(SECOND_NS));
        for (size_t i = 0; i < COUNT_OF(held); i++)
            assert_int_not_equal(sim_open(&held[i], BLOCKING), 0);
        sim_pass(2 * SECOND_NS);
        assert_int_equal(core_judge(core, &held[0], NEVER, sim.now_ns), 0);
        core_settle(core, &held[0], recovers ? &SUCCESS : &FAILURE, sim.now_ns);
        assert_int_equal(core_judge(core, &held[1], NEVER, sim.now_ns), 0);
        assert_int_equal(held[1].verdict.decision, recovers ? DECISION_SENT : DECISION_REFUSED);
    }
}

TEST(no_wait_ends_after_the_deadline_or_in_an_empty_bucket)
{
    static const char *const cases[][2] = {{"deadline = 2s", "deadline"},
                                           {"retries_per_minute = 0", "budget"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sim_start("%s", cases[i][0]);
        sim_try(BLOCKING, THROTTLED(3 * SECOND_NS));
        struct verdict verdict = sim_try(BLOCKING, SUCCESS);
        assert_fate(verdict, cases[i][1]);
        assert_int_equal(verdict.waited_ns, 0);
    }
}

TEST(a_process_that_was_stopped_past_the_deadline_sends_nothing)
{
    sim_start("deadline = 5s");
    sim_try(BLOCKING, THROTTLED(SECOND_NS));
    struct attempt attempt;
    sim_open(&attempt, BLOCKING);
    sim_pass(MINUTE_NS);
    assert_int_equal(core_judge(&sim.main.core, &attempt, NEVER, sim.now_ns), 0);
    assert_fate(attempt.verdict, "deadline");
}

TEST(backoff_is_full_jitter_under_a_doubling_ceiling)
{
    static const uint64_t ceilings_ms[] = {100, 200, 400, 500, 500};
    uint64_t total_ns[COUNT_OF(ceilings_ms)] = {0};
    sim_start("backoff = 100ms..500ms\nretries_per_minute = 100000");
    for (unsigned url = 0; url < SAMPLES; url++) {
        struct ask ask = {.url = url, .patience_ns = NEVER};
        assert_int_equal(sim_begin(ask).verdict.depth, 0);
        sim_try(ask, FAILURE);
        for (size_t retry = 0; retry < COUNT_OF(ceilings_ms); retry++) {
            uint64_t waited_ns = sim_try(ask, FAILURE).waited_ns;
            assert_true(waited_ns <= ceilings_ms[retry] * MS_NS);
            total_ns[retry] += waited_ns;
        }
    }
    for (size_t retry = 0; retry < COUNT_OF(ceilings_ms); retry++)
        assert_in_range(100 * total_ns[retry] / SAMPLES / MS_NS / ceilings_ms[retry], 42, 58);
}

TEST(backoff_spares_event_loops_and_callers_that_waited)
{
    sim_start("backoff = 1s..1s");
    for (int round = 0; round < 20; round++) {
        sim_try(PLAIN, FAILURE);
        assert_int_equal(sim_try(PLAIN, FAILURE).waited_ns, 0);
        sim_pass(SECOND_NS);
        assert_int_equal(sim_try(BLOCKING, FAILURE).waited_ns, 0);
    }
}

TEST(observe_never_waits)
{
    sim_start("mode = observe\nbackoff = 1s..10s");
    struct attempt attempt;
    sim_try(BLOCKING, THROTTLED(SECOND_NS));
    assert_int_equal(sim_open(&attempt, BLOCKING), 0);
    assert_fate(attempt.verdict, "bucket");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_early_retry_waits_for_the_servers_time_and_up_to_a_fifth_more),
        cmocka_unit_test(
            an_early_retry_that_cannot_wait_is_refused_at_once_and_told_when_to_return),
        cmocka_unit_test(jitter_stays_within_max_wait_and_the_callers_time_out),
        cmocka_unit_test(a_wait_as_long_as_max_wait_is_made),
        cmocka_unit_test(a_client_that_waited_by_itself_is_not_held),
        cmocka_unit_test(a_thread_is_not_held_to_the_time_that_a_later_one_was_told),
        cmocka_unit_test(each_caller_that_was_told_a_time_lets_one_retry_through_at_that_time),
        cmocka_unit_test(the_servers_time_is_capped_at_the_window_and_can_be_ignored),
        cmocka_unit_test(the_servers_time_binds_the_next_run_of_a_job),
        cmocka_unit_test(held_retries_leave_one_at_a_time_while_their_wait_lasts),
        cmocka_unit_test(held_retries_need_no_token_once_their_call_has_succeeded),
        cmocka_unit_test(no_wait_ends_after_the_deadline_or_in_an_empty_bucket),
        cmocka_unit_test(a_process_that_was_stopped_past_the_deadline_sends_nothing),
        cmocka_unit_test(backoff_is_full_jitter_under_a_doubling_ceiling),
        cmocka_unit_test(backoff_spares_event_loops_and_callers_that_waited),
        cmocka_unit_test(observe_never_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
