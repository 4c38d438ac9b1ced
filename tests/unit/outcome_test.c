/* Which outcomes are failures, and which attempts are retries. */
#include "expect.h"
#include "sim.h"

#include <errno.h>

static enum outcome outcome_of(struct reply reply)
{
    return classify_reply(&sim.settings.general, &reply).outcome;
}

TEST(replies_fall_into_their_classes)
{
    static const struct {
        struct reply reply;
        enum outcome outcome;
    } cases[] = {
        {{.status = 101}, OUTCOME_SUCCESS},
        {{.status = 200}, OUTCOME_SUCCESS},
        {{.status = 304}, OUTCOME_SUCCESS},
        {{.status = 401}, OUTCOME_ANSWER},
        {{.status = 404, .advice = ADVICE_DO_NOT_RETRY}, OUTCOME_ANSWER},
        {{.status = 404, .as_error = true}, OUTCOME_PERMANENT},
        {{.status = 409, .as_error = true, .advice = ADVICE_RETRY}, OUTCOME_TRANSIENT},
        {{.status = 408}, OUTCOME_TRANSIENT},
        {{.status = 500, .has_retry_after = true}, OUTCOME_TRANSIENT},
        {{.status = 503}, OUTCOME_TRANSIENT},
        {{.status = 599, .as_error = true}, OUTCOME_TRANSIENT},
        {{.status = 503, .has_retry_after = true}, OUTCOME_THROTTLED},
        {{.status = 429}, OUTCOME_THROTTLED},
        {{.status = 429, .advice = ADVICE_DO_NOT_RETRY}, OUTCOME_PERMANENT},
        {{.status = 999}, OUTCOME_ANSWER},
    };
    sim_start("mode = enforce");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(outcome_of(cases[i].reply), cases[i].outcome);
}

TEST(failure_statuses_replaces_the_usual_list)
{
    sim_start("failure_statuses = 404,502-503");
    assert_int_equal(outcome_of((struct reply){.status = 404}), OUTCOME_TRANSIENT);
    assert_int_equal(outcome_of((struct reply){.status = 503}), OUTCOME_TRANSIENT);
    assert_int_equal(outcome_of((struct reply){.status = 500}), OUTCOME_ANSWER);
}

TEST(only_errors_that_speak_of_the_peer_are_failures)
{
    assert_int_equal(classify_errno(ECONNREFUSED).outcome, OUTCOME_TRANSIENT);
    assert_int_equal(classify_errno(ETIMEDOUT).error_number, ETIMEDOUT);
    assert_int_equal(classify_errno(EPIPE).error_number, ECONNRESET);
    static const int local[] = {EAGAIN, EINPROGRESS, EINTR, EADDRNOTAVAIL, EBADF};
    for (size_t i = 0; i < COUNT_OF(local); i++)
        assert_int_equal(classify_errno(local[i]).outcome, OUTCOME_UNKNOWN);
}

TEST(a_repeat_is_a_retry_after_a_failure_only)
{
    for (enum outcome outcome = OUTCOME_UNKNOWN; outcome < OUTCOME_COUNT; outcome++) {
        sim_start(PLAIN_BUCKET);
        sim_try(PLAIN, ENDS(outcome));
        struct verdict verdict = sim_try(PLAIN, SUCCESS);
        assert_fate(verdict, outcome >= OUTCOME_TRANSIENT ? "bucket" : "first");
        assert_int_equal(verdict.depth && verdict.futile, outcome == OUTCOME_PERMANENT);
    }
}

TEST(other_calls_go_from_an_empty_bucket)
{
    sim_start("retries_per_minute = 2");
    assert_int_equal(sim_repeat(7, SAME_HANDLE, FAILURE), 3);
    assert_fate(sim_try(ASK(.url = 1), FAILURE), "first");
    assert_fate(sim_try(ASK(.host = "other"), FAILURE), "first");
    assert_fate(sim_try(ASK(.kind = KIND_CONNECT), FAILURE), "first");
}

TEST(depth_counts_refused_attempts_and_step_counts_calls)
{
    sim_start("retries_per_minute = 1");
    sim_try(ASK(.url = 1), SUCCESS);
    uint32_t series = sim_try(PLAIN, FAILURE).series;
    sim_repeat(4, PLAIN, FAILURE);
    struct attempt attempt = sim_begin(PLAIN);
    assert_int_equal(attempt.verdict.depth, 5);
    assert_int_equal(attempt.verdict.refusals, 4);
    assert_int_equal(attempt.verdict.series, series);
    assert_int_equal(attempt.step, 2);
    assert_int_equal(sim_begin(ASK(.url = 2)).step, 3);
}

TEST(a_success_ends_the_failure_and_a_cancelled_attempt_does_not)
{
    sim_start(PLAIN_BUCKET);
    sim_try(PLAIN, FAILURE);
    sim_try(PLAIN, ENDS(OUTCOME_UNKNOWN));
    assert_int_equal(sim_try(PLAIN, SUCCESS).depth, 2);
    assert_fate(sim_try(PLAIN, FAILURE), "first");
    assert_int_equal(sim_try(PLAIN, FAILURE).depth, 1);
}

TEST(attempts_that_began_before_the_failure_are_not_retries)
{
    sim_start("retries_per_minute = 0");
    struct attempt parallel[8];
    for (size_t i = 0; i < COUNT_OF(parallel); i++)
        parallel[i] = sim_begin(PLAIN);
    for (size_t i = 0; i < COUNT_OF(parallel); i++) {
        core_settle(&sim.main.core, &parallel[i], &FAILURE, sim.now_ns);
        assert_fate(parallel[i].verdict, "first");
    }
    assert_fate(sim_try(PLAIN, FAILURE), "budget");
}

TEST(refusals_do_not_lengthen_the_window)
{
    sim_start("retries_per_minute = 0\nwindow = 30s");
    sim_try(PLAIN, FAILURE);
    for (int second = 1; second < 30; second++) {
        sim_pass(SECOND_NS);
        assert_fate(sim_try(PLAIN, FAILURE), "budget");
    }
    sim_pass(SECOND_NS);
    assert_fate(sim_try(PLAIN, FAILURE), "first");
    assert_int_equal(sim_try(PLAIN, FAILURE).depth, 1);
}

TEST(a_request_that_declares_itself_a_retry_always_is)
{
    sim_start("retry_ratio = 0");
    struct verdict verdict = sim_try(ASK(.facts.declared_retries = 2), SUCCESS);
    assert_fate(verdict, "bucket");
    assert_int_equal(verdict.depth, 2);
    assert_int_equal(verdict.layer, LAYER_CLIENT);

    sim_repeat(5, PLAIN, SUCCESS);
    sim_try(PLAIN, FAILURE);
    assert_fate(sim_try(ASK(.facts.declared_retries = 1), FAILURE), "bucket");
}

TEST(a_refused_connect_repeats_the_errno_of_its_failure)
{
    sim_start("retries_per_minute = 0");
    sim_try(ASK(.kind = KIND_CONNECT), classify_errno(EHOSTUNREACH));
    assert_int_equal(sim_try(ASK(.kind = KIND_CONNECT), SUCCESS).repeats_errno, EHOSTUNREACH);
}

TEST(letter_case_does_not_make_another_destination)
{
    sim_start("mode = enforce");
    sim_try(ASK(.host = "Api.Example"), FAILURE);
    assert_fate(sim_try(ASK(.host = "api.example"), FAILURE), "bucket");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replies_fall_into_their_classes),
        cmocka_unit_test(failure_statuses_replaces_the_usual_list),
        cmocka_unit_test(only_errors_that_speak_of_the_peer_are_failures),
        cmocka_unit_test(a_repeat_is_a_retry_after_a_failure_only),
        cmocka_unit_test(other_calls_go_from_an_empty_bucket),
        cmocka_unit_test(depth_counts_refused_attempts_and_step_counts_calls),
        cmocka_unit_test(a_success_ends_the_failure_and_a_cancelled_attempt_does_not),
        cmocka_unit_test(attempts_that_began_before_the_failure_are_not_retries),
        cmocka_unit_test(refusals_do_not_lengthen_the_window),
        cmocka_unit_test(a_request_that_declares_itself_a_retry_always_is),
        cmocka_unit_test(a_refused_connect_repeats_the_errno_of_its_failure),
        cmocka_unit_test(letter_case_does_not_make_another_destination),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
