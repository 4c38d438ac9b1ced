/* Free repeats, and the connects that give them or take them back. */
#include "expect.h"
#include "sim.h"

#define NO_RETRIES "retries_per_minute = 0\n"
#define CONNECT ASK(.kind = KIND_CONNECT)
#define CONNECTED ENDS(OUTCOME_SUCCESS, .provisional = true)

static void succeed_every(uint64_t gap_ns, unsigned count)
{
    while (count--) {
        sim_pass(gap_ns);
        sim_try(PLAIN, SUCCESS);
    }
}

/* Where no retry is allowed: the repeats that follow a failure, given time to let them all out. */
static unsigned free_repeats(void)
{
    sim_pass(3 * SECOND_NS);
    return sim_repeat(1000, PLAIN, FAILURE) - 1;
}

TEST(a_success_banks_free_repeats)
{
    static const unsigned settings[] = {0, 1, 3, 5};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        sim_start(NO_RETRIES "free_repeats = %u", settings[i]);
        sim_try(PLAIN, SUCCESS);
        assert_int_equal(free_repeats(), settings[i]);
    }
}

TEST(a_free_repeat_is_a_first_attempt_and_banks_like_one)
{
    sim_start(NO_RETRIES);
    sim_try(PLAIN, SUCCESS);
    sim_try(PLAIN, FAILURE);
    struct verdict verdict = sim_try(PLAIN, SUCCESS);
    assert_fate(verdict, "first");
    assert_int_equal(verdict.payer, PAYER_BANK);
    assert_int_equal(free_repeats(), 3 - 1 + 3);
}

TEST(a_bank_holds_eight_or_three_seconds_of_successes)
{
    sim_start(NO_RETRIES);
    succeed_every(5 * SECOND_NS, 20);
    assert_int_equal(free_repeats(), 8);

    sim_start(NO_RETRIES);
    succeed_every(10 * MS_NS, 1050);
    assert_in_range(free_repeats(), 294, 306);

    sim_start(NO_RETRIES);
    succeed_every(MS_NS, 2000);
    succeed_every(5 * SECOND_NS, 1);
    assert_int_equal(free_repeats(), 8);
}

TEST(the_last_quarter_of_a_large_bank_is_let_out_over_three_seconds)
{
    sim_start(NO_RETRIES);
    succeed_every(MS_NS, 40);
    assert_int_equal(sim_repeat(200, PLAIN, FAILURE), 1 + 90);
    for (int second = 0; second < 3; second++) {
        sim_pass(SECOND_NS);
        assert_int_equal(sim_repeat(200, PLAIN, FAILURE), 10);
    }
    sim_pass(SECOND_NS);
    assert_int_equal(sim_repeat(200, PLAIN, FAILURE), 0);
}

TEST(a_late_success_lets_out_only_its_own_repeats)
{
    sim_start(NO_RETRIES);
    succeed_every(MS_NS, 40);
    struct attempt slow = sim_begin(PLAIN);
    sim_repeat(200, PLAIN, FAILURE);
    core_settle(&sim.main.core, &slow, &SUCCESS, sim.now_ns);
    assert_int_equal(sim_repeat(200, PLAIN, FAILURE), 1 + 3);
}

TEST(a_bank_lasts_for_the_window)
{
    sim_start(NO_RETRIES "window = 1m");
    sim_try(PLAIN, SUCCESS);
    sim_pass(57 * SECOND_NS);
    assert_int_equal(free_repeats(), 0);
}

TEST(a_retry_that_succeeds_banks_nothing)
{
    sim_start("retries_per_minute = 0\nburst = 1");
    sim_try(PLAIN, FAILURE);
    assert_fate(sim_try(PLAIN, SUCCESS), "bucket");
    assert_int_equal(free_repeats(), 0);
}

TEST(an_answer_banks_but_another_call_does_not)
{
    sim_start(NO_RETRIES);
    sim_try(PLAIN, ENDS(OUTCOME_ANSWER));
    sim_repeat(10, ASK(.url = 1), SUCCESS);
    assert_int_equal(free_repeats(), 3);
}

static struct verdict connect_and_be_reset(void)
{
    struct attempt attempt = sim_begin(CONNECT);
    if (attempt.verdict.decision == DECISION_SENT) {
        core_settle(&sim.main.core, &attempt, &CONNECTED, sim.now_ns);
        sim_pass(MS_NS);
        core_take_back(&sim.main.core, &attempt, &FAILURE, sim.now_ns);
    }
    return attempt.verdict;
}

TEST(a_reset_takes_back_all_that_its_connect_earned)
{
    sim_start("retries_per_minute = 0\nburst = 2\nretry_ratio = 1");
    assert_fate(connect_and_be_reset(), "first");
    assert_fate(connect_and_be_reset(), "bucket");
    assert_int_equal(connect_and_be_reset().depth, 2);
    assert_fate(connect_and_be_reset(), "budget");
}

TEST(after_a_reset_a_connect_counts_once_the_peer_speaks)
{
    sim_start(NO_RETRIES "free_repeats = 1");
    sim_try(CONNECT, CONNECTED);
    connect_and_be_reset();
    struct attempt attempt = sim_begin(CONNECT);
    core_settle(&sim.main.core, &attempt, &CONNECTED, sim.now_ns);
    assert_fate(sim_try(CONNECT, FAILURE), "budget");
    core_confirm(&sim.main.core, &attempt, sim.now_ns);
    assert_int_equal(sim_repeat(10, CONNECT, FAILURE), 1 + 1);
}

TEST(after_a_reset_a_silent_connection_ends_the_failure_by_lasting)
{
    sim_start("mode = enforce");
    connect_and_be_reset();
    sim_try(CONNECT, CONNECTED);
    sim_pass(SECOND_NS);
    assert_fate(sim_try(CONNECT, CONNECTED), "first");
}

static bool fall_back(const struct attempt *failed)
{
    struct attempt forgotten;
    sim_try(ASK(.host = "second address", .kind = KIND_CONNECT), CONNECTED);
    return core_forget(&sim.main.core, failed->destination_key, &forgotten, sim.now_ns);
}

TEST(fallback_is_no_failure_and_is_logged_once)
{
    sim_start(NO_RETRIES "breaker = 2");
    for (int round = 0; round < 100; round++) {
        struct attempt attempt = sim_begin(CONNECT);
        assert_fate(attempt.verdict, "first");
        core_settle(&sim.main.core, &attempt, &FAILURE, sim.now_ns);
        assert_int_equal(attempt.silent, round > 0);
        assert_int_equal(fall_back(&attempt), round == 0);
    }
}

TEST(a_connect_more_than_a_second_later_is_no_fallback)
{
    sim_start(NO_RETRIES);
    struct attempt attempt = sim_begin(CONNECT);
    core_settle(&sim.main.core, &attempt, &FAILURE, sim.now_ns);
    sim_pass(SECOND_NS + MS_NS);
    assert_false(fall_back(&attempt));
    assert_fate(sim_try(CONNECT, FAILURE), "budget");
}

static size_t shelved_after_rounds(unsigned rounds, unsigned urls)
{
    sim_start("mode = enforce");
    for (unsigned i = 0; i < rounds * urls; i++) {
        sim_try(ASK(.url = i % urls), SUCCESS);
        sim_pass(MS_NS);
    }
    size_t shelved = 0;
    for (size_t place = 0; place < SHELF_MAX; place++)
        shelved += LOAD(sim.budget.shelf[place]) != 0;
    return shelved;
}

TEST(only_calls_that_recur_fill_the_shelf_while_nothing_fails)
{
    assert_in_range(shelved_after_rounds(1, 60000), 1, SHELF_MAX / 64);
    assert_in_range(shelved_after_rounds(3, 6000), 5900, 6000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_success_banks_free_repeats),
        cmocka_unit_test(a_free_repeat_is_a_first_attempt_and_banks_like_one),
        cmocka_unit_test(a_bank_holds_eight_or_three_seconds_of_successes),
        cmocka_unit_test(the_last_quarter_of_a_large_bank_is_let_out_over_three_seconds),
        cmocka_unit_test(a_late_success_lets_out_only_its_own_repeats),
        cmocka_unit_test(a_bank_lasts_for_the_window),
        cmocka_unit_test(a_retry_that_succeeds_banks_nothing),
        cmocka_unit_test(an_answer_banks_but_another_call_does_not),
        cmocka_unit_test(a_reset_takes_back_all_that_its_connect_earned),
        cmocka_unit_test(after_a_reset_a_connect_counts_once_the_peer_speaks),
        cmocka_unit_test(after_a_reset_a_silent_connection_ends_the_failure_by_lasting),
        cmocka_unit_test(fallback_is_no_failure_and_is_logged_once),
        cmocka_unit_test(only_calls_that_recur_fill_the_shelf_while_nothing_fails),
        cmocka_unit_test(a_connect_more_than_a_second_later_is_no_fallback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
