/* Who pays for a retry: earned tokens, the bucket, its reserve, sections' buckets and probes. */
#include "expect.h"
#include "sim.h"

#include <stdio.h>

#define OTHER ASK(.host = "other")

static void earn(unsigned count, struct result result)
{
    for (unsigned url = 1; url <= count; url++)
        sim_try(ASK(.url = url), result);
}

TEST(the_bucket_gives_its_burst_and_then_its_rate)
{
    sim_start(PLAIN_BUCKET "retries_per_minute = 30\nburst = 1");
    assert_int_equal(sim_repeat(10, PLAIN, FAILURE), 2);
    uint64_t wait_ns = sim_try(PLAIN, FAILURE).retry_in_ns;
    assert_in_range(wait_ns, 2 * SECOND_NS - MS_NS, 2 * SECOND_NS + 2 * MS_NS);
    sim_pass(wait_ns);
    assert_int_equal(sim_repeat(10, PLAIN, FAILURE), 1);
}

TEST(a_rate_of_zero_allows_no_retry_of_any_kind)
{
    sim_start("retries_per_minute = 0");
    earn(100, SUCCESS);
    sim_try(PLAIN, FAILURE);
    sim_pass(4 * MINUTE_NS);
    struct verdict verdict = sim_try(PLAIN, FAILURE);
    assert_fate(verdict, "budget");
    assert_int_equal(verdict.retry_in_ns, NEVER);
}

TEST(earned_tokens_are_spent_before_the_bucket)
{
    sim_start("mode = enforce");
    earn(29, SUCCESS);
    sim_try(PLAIN, FAILURE);
    assert_fate(sim_try(PLAIN, FAILURE), "earned");
    assert_fate(sim_try(PLAIN, FAILURE), "earned");
    assert_int_equal(sim_tokens(), 60);
    assert_fate(sim_try(PLAIN, FAILURE), "bucket");
}

TEST(earned_tokens_stop_at_the_burst)
{
    sim_start("burst = 5\nretry_ratio = 0.5");
    earn(1000, SUCCESS);
    assert_int_equal(sim_repeat(100, PLAIN, FAILURE), 1 + 5 + 5);
}

TEST(earned_tokens_belong_to_one_destination_and_kind)
{
    sim_start("retry_ratio = 1");
    earn(10, SUCCESS);
    const struct ask others[] = {OTHER, ASK(.kind = KIND_CONNECT)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        sim_try(others[i], FAILURE);
        assert_fate(sim_try(others[i], FAILURE), "bucket");
    }
}

TEST(answers_and_retries_earn_no_token)
{
    sim_start("retry_ratio = 1\nfree_repeats = 0");
    earn(10, ENDS(OUTCOME_ANSWER));
    for (int round = 0; round < 3; round++) {
        sim_try(PLAIN, FAILURE);
        assert_fate(sim_try(PLAIN, SUCCESS), "bucket");
    }
}

TEST(an_upload_that_retries_two_percent_of_its_parts_finishes)
{
    sim_start("mode = enforce");
    for (unsigned part = 1; part <= 60000; part++) {
        sim_pass(10 * MS_NS);
        if (part % 50 == 0)
            sim_try(ASK(.url = part), FAILURE);
        assert_int_equal(sim_repeat(1, ASK(.url = part), SUCCESS), 1);
    }
}

TEST(a_request_on_a_charged_connect_is_not_charged_again)
{
    sim_start("retries_per_minute = 1\nrun_allowance = 1");
    sim_try(PLAIN, FAILURE);
    assert_int_equal(sim_repeat(2, ASK(.kind = KIND_CONNECT), FAILURE), 2);
    assert_fate(sim_try(ASK(.facts.prepaid = true), FAILURE), "connect");
}

TEST(the_reserve_is_kept_from_the_destination_that_drained_the_bucket)
{
    sim_start(PLAIN_BUCKET);
    assert_int_equal(sim_repeat(100, PLAIN, FAILURE), 1 + 60);
    sim_pass(3 * SECOND_NS);
    assert_int_equal(sim_repeat(100, PLAIN, FAILURE), 0);
    sim_pass(2 * SECOND_NS);
    assert_int_equal(sim_repeat(100, PLAIN, FAILURE), 2);

    assert_int_equal(sim_repeat(100, OTHER, FAILURE), 1 + 1);
    sim_pass(10 * SECOND_NS);
    sim_repeat(100, PLAIN, FAILURE);
    assert_int_equal(sim_repeat(100, OTHER, FAILURE), 1);
}

TEST(the_reserve_ends_when_the_bucket_is_full_again)
{
    sim_start(PLAIN_BUCKET);
    sim_repeat(100, PLAIN, FAILURE);
    sim_pass(MINUTE_NS);
    assert_int_equal(sim_repeat(100, PLAIN, FAILURE), 60);
}

TEST(a_small_bucket_reserves_one_token)
{
    sim_start(PLAIN_BUCKET "burst = 2");
    sim_repeat(10, PLAIN, FAILURE);
    sim_pass(SECOND_NS);
    assert_fate(sim_try(PLAIN, FAILURE), "budget");
    assert_int_equal(sim_repeat(10, OTHER, FAILURE), 1 + 1);
}

TEST(a_probe_needs_the_interval_or_the_time_of_one_token)
{
    static const struct {
        const char *settings;
        uint64_t quiet_s;
    } cases[] = {{"", 10}, {"probe_interval = 3s", 3}, {"retries_per_minute = 2", 30}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sim_start("burst = 0\n%s", cases[i].settings);
        sim_try(PLAIN, FAILURE);
        sim_pass(cases[i].quiet_s * SECOND_NS - MS_NS);
        assert_fate(sim_try(PLAIN, FAILURE), "budget");
        sim_pass(MS_NS);
        assert_fate(sim_try(PLAIN, FAILURE), "probe");
        assert_fate(sim_try(PLAIN, FAILURE), "budget");
    }
}

TEST(no_probe_goes_while_an_attempt_is_in_flight_unless_that_was_lost)
{
    sim_start("burst = 0\nwindow = 1m");
    sim_try(PLAIN, FAILURE);
    sim_begin(ASK(.url = 1));
    sim_pass(30 * SECOND_NS);
    assert_fate(sim_try(PLAIN, FAILURE), "budget");
    sim_pass(30 * SECOND_NS);
    assert_fate(sim_try(ASK(.facts.declared_retries = 1), FAILURE), "probe");
}

TEST(a_process_that_is_killed_in_flight_delays_only_one_probe)
{
    sim_start("burst = 0");
    sim_begin(ASK(.url = 1));
    sim_pass(600 * MINUTE_NS);
    sim_try(PLAIN, FAILURE);
    sim_pass(MINUTE_NS);
    for (int round = 0; round < 5; round++) {
        assert_fate(sim_try(PLAIN, FAILURE), "probe");
        sim_pass(10 * SECOND_NS);
    }
}

TEST(a_health_checker_reaches_each_of_its_dead_targets)
{
    sim_start("mode = enforce");
    for (int round = 0; round < 20; round++) {
        for (int target = 0; target < 100; target++) {
            char host[32];
            snprintf(host, sizeof host, "target%d", target);
            assert_int_equal(sim_repeat(1, ASK(.host = host), FAILURE), 1);
        }
        sim_pass(10 * SECOND_NS);
    }
}

#define SECTION "\n[destination shop]\nhost = *.shop\n"

TEST(the_hosts_of_a_section_share_its_budget_and_draw_on_the_general_one)
{
    sim_start(PLAIN_BUCKET "burst = 10" SECTION "retries_per_minute = 4");
    assert_int_equal(sim_repeat(20, ASK(.host = "a.shop"), FAILURE), 1 + 4);
    assert_int_equal(sim_repeat(20, ASK(.host = "b.shop"), FAILURE), 1);
    assert_int_equal(sim_repeat(20, PLAIN, FAILURE), 1 + 6);
}

TEST(a_section_loses_no_token_when_the_general_bucket_is_empty)
{
    sim_start(PLAIN_BUCKET "burst = 1" SECTION "retries_per_minute = 0\nburst = 3");
    for (unsigned second = 0; second < 5; second++) {
        assert_int_equal(sim_repeat(20, ASK(.host = "a.shop"), FAILURE), !second + (second < 3));
        sim_pass(SECOND_NS);
    }
}

TEST(a_section_overrides_policy_for_its_hosts_alone)
{
    sim_start(SECTION "max_attempts = 2");
    assert_int_equal(sim_repeat(20, ASK(.host = "a.shop"), FAILURE), 2);
    assert_int_equal(sim_repeat(20, PLAIN, FAILURE), 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bucket_gives_its_burst_and_then_its_rate),
        cmocka_unit_test(a_rate_of_zero_allows_no_retry_of_any_kind),
        cmocka_unit_test(earned_tokens_are_spent_before_the_bucket),
        cmocka_unit_test(earned_tokens_stop_at_the_burst),
        cmocka_unit_test(earned_tokens_belong_to_one_destination_and_kind),
        cmocka_unit_test(answers_and_retries_earn_no_token),
        cmocka_unit_test(an_upload_that_retries_two_percent_of_its_parts_finishes),
        cmocka_unit_test(a_request_on_a_charged_connect_is_not_charged_again),
        cmocka_unit_test(the_reserve_is_kept_from_the_destination_that_drained_the_bucket),
        cmocka_unit_test(the_reserve_ends_when_the_bucket_is_full_again),
        cmocka_unit_test(a_small_bucket_reserves_one_token),
        cmocka_unit_test(a_probe_needs_the_interval_or_the_time_of_one_token),
        cmocka_unit_test(no_probe_goes_while_an_attempt_is_in_flight_unless_that_was_lost),
        cmocka_unit_test(a_process_that_is_killed_in_flight_delays_only_one_probe),
        cmocka_unit_test(a_health_checker_reaches_each_of_its_dead_targets),
        cmocka_unit_test(the_hosts_of_a_section_share_its_budget_and_draw_on_the_general_one),
        cmocka_unit_test(a_section_loses_no_token_when_the_general_bucket_is_empty),
        cmocka_unit_test(a_section_overrides_policy_for_its_hosts_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
