/* The policy keys that refuse, their order, and observe mode. */
#include "expect.h"
#include "sim.h"
#include "text.h"

#define WRITE(key) ASK(.facts = {.write = true, .idempotency_key = (key)})

TEST(max_attempts_counts_all_layers_and_processes_until_the_window_ends)
{
    sim_start("max_attempts = 4");
    struct process sibling;
    sim_spawn(&sibling, &sim.main, "sibling");
    sim_try(ASK(.by = &sibling), FAILURE);
    sim_repeat(2, SAME_HANDLE, FAILURE);
    assert_fate(sim_try(PLAIN, FAILURE), "bucket");
    assert_fate(sim_try(PLAIN, FAILURE), "max_attempts");
    assert_fate(sim_try(ASK(.by = &sibling), FAILURE), "max_attempts");
    sim_pass(5 * MINUTE_NS);
    assert_int_equal(sim_repeat(10, PLAIN, FAILURE), 4);
}

TEST(max_attempts_does_not_count_refusals)
{
    sim_start(PLAIN_BUCKET "max_attempts = 3\nburst = 1");
    assert_int_equal(sim_repeat(10, PLAIN, FAILURE), 2);
    sim_pass(SECOND_NS);
    assert_fate(sim_try(PLAIN, FAILURE), "bucket");
}

TEST(run_allowance_is_never_refilled)
{
    sim_start("run_allowance = 5");
    assert_int_equal(sim_repeat(4, PLAIN, FAILURE), 1 + 3);
    sim_pass(60 * MINUTE_NS);
    sim_repeat(100, ASK(.url = 2), SUCCESS);
    assert_int_equal(sim_repeat(10, ASK(.url = 1), FAILURE), 1 + 2);
    assert_fate(sim_try(ASK(.url = 1), FAILURE), "run_allowance");
}

TEST(the_deadline_stops_retries_in_any_child_but_no_first_attempt)
{
    sim_start("deadline = 10s");
    sim_pass(9 * SECOND_NS);
    struct process child;
    sim_spawn(&child, &sim.main, "child");
    assert_int_equal(sim_repeat(2, ASK(.by = &child), FAILURE), 2);
    sim_pass(SECOND_NS);
    assert_fate(sim_try(ASK(.by = &child), FAILURE), "deadline");
    assert_fate(sim_try(ASK(.by = &child, .url = 1), FAILURE), "first");
}

TEST(a_write_is_unsafe_if_it_may_have_been_applied_under_another_key)
{
    static const struct {
        enum outcome outcome;
        uint32_t first_key, second_key;
        bool unsafe;
    } cases[] = {{OUTCOME_AMBIGUOUS, 0, 0, true},  {OUTCOME_AMBIGUOUS, 1, 1, false},
                 {OUTCOME_AMBIGUOUS, 1, 2, true},  {OUTCOME_AMBIGUOUS, 0, 1, true},
                 {OUTCOME_TRANSIENT, 0, 0, false}, {OUTCOME_TRANSIENT, 1, 2, false}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        bool refuse = i % 2;
        sim_start("unsafe_writes = %s", refuse ? "refuse" : "budget");
        sim_try(WRITE(cases[i / 2].first_key), ENDS(cases[i / 2].outcome));
        struct verdict verdict = sim_try(WRITE(cases[i / 2].second_key), FAILURE);
        assert_fate(verdict, refuse && cases[i / 2].unsafe ? "unsafe_write" : "bucket");
        assert_int_equal(verdict.unsafe, cases[i / 2].unsafe);
        assert_int_equal(verdict.key_changed, cases[i / 2].first_key != cases[i / 2].second_key);
    }
}

TEST(a_write_stays_unsafe_after_a_later_clean_failure)
{
    sim_start("mode = enforce");
    sim_try(WRITE(0), ENDS(OUTCOME_AMBIGUOUS));
    sim_try(WRITE(0), FAILURE);
    assert_true(sim_try(WRITE(0), SUCCESS).unsafe);
    sim_pass(5 * MINUTE_NS);
    sim_try(WRITE(0), FAILURE);
    assert_false(sim_try(WRITE(0), FAILURE).unsafe);
}

TEST(the_breaker_fails_fast_probes_and_closes)
{
    sim_start("breaker = 3");
    for (unsigned url = 0; url < 3; url++)
        assert_fate(sim_try(ASK(.url = url), FAILURE), "first");
    assert_fate(sim_try(ASK(.url = 9), SUCCESS), "breaker");
    assert_fate(sim_try(ASK(.host = "other"), SUCCESS), "first");

    sim_pass(10 * SECOND_NS);
    struct attempt probe = sim_begin(ASK(.url = 9));
    assert_fate(probe.verdict, "first");
    assert_fate(sim_try(ASK(.url = 8), SUCCESS), "breaker");
    core_settle(&sim.main.core, &probe, &FAILURE, sim.now_ns);
    sim_pass(9 * SECOND_NS);
    assert_fate(sim_try(ASK(.url = 8), SUCCESS), "breaker");
    sim_pass(SECOND_NS);
    assert_int_equal(sim_repeat(10, ASK(.url = 8), SUCCESS), 10);
}

TEST(the_breaker_counts_only_failures_of_the_server_in_a_row)
{
    sim_start("breaker = 2");
    for (unsigned url = 0; url < 30; url++) {
        static const enum outcome round[] = {OUTCOME_TRANSIENT, OUTCOME_PERMANENT, OUTCOME_ANSWER};
        assert_fate(sim_try(ASK(.url = url), ENDS(round[url % 3])), "first");
    }
}

TEST(an_open_breaker_spends_no_free_repeats)
{
    sim_start("breaker = 2\nretries_per_minute = 0");
    sim_try(PLAIN, SUCCESS);
    assert_int_equal(sim_repeat(100, PLAIN, FAILURE), 2);
    sim_pass(10 * SECOND_NS);
    assert_fate(sim_try(PLAIN, SUCCESS), "first");
}

TEST(strict_is_a_preset_that_other_keys_beat)
{
    sim_start("strict = true");
    assert_int_equal(sim_repeat(10, BLOCKING, FAILURE), 3);
    assert_int_equal(sim_repeat(10, ASK(.url = 1), ENDS(OUTCOME_PERMANENT)), 1);
    sim_start("strict = true\nmax_attempts = 5");
    assert_int_equal(sim_repeat(10, BLOCKING, FAILURE), 5);
}

/* What makes each rule object to the last attempt of provoke(), in the rules' order. */
static const char *const objections[REASON_COUNT] = {
    [REASON_DEADLINE] = "deadline = 1s",
    [REASON_RUN_ALLOWANCE] = "run_allowance = 0",
    [REASON_MAX_ATTEMPTS] = "max_attempts = 3",
    [REASON_PERMANENT] = "permanent = refuse",
    [REASON_UNSAFE_WRITE] = "unsafe_writes = refuse",
    [REASON_NOT_OWNER] = "owner = job",
    [REASON_INNER_LAYER] = "",
    [REASON_BREAKER] = "breaker = 2",
    [REASON_RETRY_AFTER] = "",
    [REASON_BUDGET] = "",
};

static struct verdict provoke(enum reason from, const char *mode, const char *terms)
{
    char settings[512];
    struct text text = text_in(settings, sizeof settings);
    for (enum reason reason = from; reason < REASON_COUNT; reason++) {
        text_add(&text, objections[reason]);
        text_add_char(&text, '\n');
    }
    sim_start("mode = %s\n%s\n%s", mode, terms, settings);
    const struct result results[] = {ENDS(OUTCOME_AMBIGUOUS),
                                     THROTTLED(from <= REASON_RETRY_AFTER ? MINUTE_NS : 0),
                                     ENDS(OUTCOME_PERMANENT)};
    struct attempt parallel[COUNT_OF(results)];
    for (size_t i = 0; i < COUNT_OF(results); i++)
        parallel[i] = sim_begin(WRITE(0));
    for (size_t i = 0; i < COUNT_OF(results); i++)
        core_settle(&sim.main.core, &parallel[i], &results[i], sim.now_ns);
    sim_pass(2 * SECOND_NS);
    if (from <= REASON_INNER_LAYER)
        sim_try(WRITE(0), FAILURE);
    return sim_try(ASK(.facts = {.write = true, .same_handle = true}), FAILURE);
}

TEST(the_first_rule_that_objects_gives_the_reason)
{
    for (enum reason reason = REASON_DEADLINE; reason < REASON_COUNT; reason++) {
        struct verdict verdict = provoke(reason, "enforce", "burst = 0");
        assert_int_equal(verdict.decision, DECISION_REFUSED);
        assert_fate(verdict, reason_words[reason]);
        assert_int_equal(verdict.retry_in_ns == NEVER, reason < REASON_BREAKER);

        verdict = provoke(reason, "observe", "burst = 0");
        assert_int_equal(verdict.decision, DECISION_WOULD_REFUSE);
        assert_fate(verdict, reason_words[reason]);
    }
}

TEST(a_retry_that_is_refused_for_another_reason_spends_no_token)
{
    for (enum reason reason = REASON_DEADLINE; reason < REASON_BUDGET; reason++) {
        assert_fate(provoke(reason, "enforce", "retries_per_minute = 0\nburst = 9"),
                    reason_words[reason]);
        assert_int_equal(sim_tokens(), 9);
    }
}

TEST(a_request_that_may_be_somebody_elses_is_only_observed)
{
    sim_start("retries_per_minute = 0");
    sim_try(PLAIN, FAILURE);
    assert_int_equal(sim_try(ASK(.facts.observe_only = true), FAILURE).decision,
                     DECISION_WOULD_REFUSE);
}

TEST(a_live_change_of_mode_spares_a_milder_section)
{
    sim_start("retries_per_minute = 0\n[destination mild]\nhost = mild\nmode = observe");
    STORE(sim.budget.mode_set_ns, sim.now_ns);
    STORE(sim.budget.mode_override, 1 + MODE_OBSERVE);
    assert_int_equal(sim_repeat(5, PLAIN, FAILURE), 5);
    STORE(sim.budget.mode_override, 1 + MODE_ENFORCE);
    assert_int_equal(sim_repeat(5, PLAIN, FAILURE), 0);
    assert_int_equal(sim_repeat(5, ASK(.host = "mild"), FAILURE), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(max_attempts_counts_all_layers_and_processes_until_the_window_ends),
        cmocka_unit_test(max_attempts_does_not_count_refusals),
        cmocka_unit_test(run_allowance_is_never_refilled),
        cmocka_unit_test(the_deadline_stops_retries_in_any_child_but_no_first_attempt),
        cmocka_unit_test(a_write_is_unsafe_if_it_may_have_been_applied_under_another_key),
        cmocka_unit_test(a_write_stays_unsafe_after_a_later_clean_failure),
        cmocka_unit_test(the_breaker_fails_fast_probes_and_closes),
        cmocka_unit_test(the_breaker_counts_only_failures_of_the_server_in_a_row),
        cmocka_unit_test(an_open_breaker_spends_no_free_repeats),
        cmocka_unit_test(strict_is_a_preset_that_other_keys_beat),
        cmocka_unit_test(the_first_rule_that_objects_gives_the_reason),
        cmocka_unit_test(a_retry_that_is_refused_for_another_reason_spends_no_token),
        cmocka_unit_test(a_request_that_may_be_somebody_elses_is_only_observed),
        cmocka_unit_test(a_live_change_of_mode_spares_a_milder_section),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
