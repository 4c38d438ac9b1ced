/* Layers within a process and across processes: who retried, and whose retries are refused. */
#include "expect.h"
#include "sim.h"

#include <string.h>

#define AMPLE "retries_per_minute = 1000\n"

/* One run of a program with three client attempts inside three of its own. */
static unsigned run_app(struct process *process)
{
    unsigned sent = 0;
    for (int attempt = 0; attempt < 9; attempt++)
        sent += sim_repeat(1, ASK(.by = process, .facts.same_handle = attempt % 3), FAILURE);
    return sent;
}

/* That program inside `wrappers` levels of scripts that each try three times. */
static unsigned run_stack(struct process *process, unsigned wrappers)
{
    if (!wrappers)
        return run_app(process);
    unsigned sent = 0;
    for (int attempt = 0; attempt < 3; attempt++) {
        struct process child;
        sim_spawn(&child, process, wrappers > 1 ? "sh" : "app");
        sent += run_stack(&child, wrappers - 1);
        sim_exit(&child);
    }
    return sent;
}

/* A process that fails one attempt and exits. */
static struct verdict run_once(const struct process *parent, const char *command)
{
    struct process child;
    sim_spawn(&child, parent, command);
    struct verdict verdict = sim_try(ASK(.by = &child), FAILURE);
    sim_exit(&child);
    return verdict;
}

TEST(stacked_layers_add)
{
    for (unsigned wrappers = 0; wrappers <= JOB_LAYERS_MAX; wrappers++) {
        sim_start(AMPLE);
        assert_int_equal(run_stack(&sim.main, wrappers), 5 + 2 * wrappers);
    }
}

TEST(an_owner_is_the_only_layer_that_retries)
{
    static const struct {
        const char *owner;
        unsigned sent;
    } cases[] = {{"transport", 1}, {"client", 3}, {"app", 3}, {"job", 3}, {"any", 27}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sim_start(AMPLE "owner = %s", cases[i].owner);
        assert_int_equal(run_stack(&sim.main, 1), cases[i].sent);
    }
}

TEST(an_outer_retry_stops_inner_ones_even_if_it_was_refused)
{
    sim_start(PLAIN_BUCKET "burst = 1");
    sim_try(PLAIN, FAILURE);
    assert_int_equal(sim_try(SAME_HANDLE, FAILURE).layer, LAYER_CLIENT);
    struct verdict outer = sim_try(PLAIN, FAILURE);
    assert_int_equal(outer.layer, LAYER_APP);
    assert_fate(outer, "budget");
    sim_pass(2 * SECOND_NS);
    assert_fate(sim_try(SAME_HANDLE, FAILURE), "inner_layer");
}

TEST(a_layer_refusal_lapses_for_one_attempt_after_ten_refusals_or_ten_seconds)
{
    static const char *const owners[] = {"auto", "app"};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        sim_start("owner = %s", owners[i]);
        sim_repeat(2, PLAIN, FAILURE);
        for (int round = 0; round < 2; round++) {
            assert_int_equal(sim_repeat(10, SAME_HANDLE, FAILURE), 0);
            assert_fate(sim_try(SAME_HANDLE, FAILURE), "bucket");
        }
        sim_pass(9 * SECOND_NS);
        assert_int_equal(sim_repeat(1, SAME_HANDLE, FAILURE), 0);
        sim_pass(SECOND_NS);
        assert_int_equal(sim_repeat(5, SAME_HANDLE, FAILURE), 1);
    }
}

TEST(an_outer_attempt_restarts_the_count_of_refusals)
{
    sim_start(AMPLE);
    sim_try(PLAIN, FAILURE);
    for (int round = 0; round < 5; round++) {
        sim_try(PLAIN, FAILURE);
        assert_int_equal(sim_repeat(9, SAME_HANDLE, FAILURE), 0);
    }
}

TEST(a_lapse_that_finds_no_token_stays_open)
{
    sim_start(PLAIN_BUCKET "burst = 1");
    sim_repeat(2, PLAIN, FAILURE);
    sim_repeat(10, SAME_HANDLE, FAILURE);
    assert_fate(sim_try(SAME_HANDLE, FAILURE), "budget");
    sim_pass(SECOND_NS);
    assert_fate(sim_try(SAME_HANDLE, FAILURE), "bucket");
}

TEST(a_restarted_daemon_still_connects)
{
    sim_start("mode = enforce");
    run_once(&sim.main, "daemon");
    struct process daemon;
    sim_spawn(&daemon, &sim.main, "daemon");
    assert_int_equal(sim_try(ASK(.by = &daemon), FAILURE).layer, LAYER_JOB);
    assert_int_equal(sim_repeat(10, ASK(.by = &daemon), SUCCESS), 0);
    assert_int_equal(sim_repeat(10, ASK(.by = &daemon), SUCCESS), 10);
}

TEST(job_layers_are_named_inner_to_outer)
{
    sim_start(AMPLE);
    struct process script;
    sim_spawn(&script, &sim.main, "sh");
    run_once(&script, "curl");
    run_once(&script, "curl");
    assert_int_equal(run_once(&script, "curl").job_layer, 0);
    sim_exit(&script);
    sim_spawn(&script, &sim.main, "sh");
    struct verdict verdict = run_once(&script, "curl");
    assert_int_equal(verdict.depth, 3);
    assert_int_equal(verdict.job_layer, 1);
    assert_int_equal(verdict.layers.job_count, 2);
    assert_string_equal(verdict.layers.jobs[0].program, "sh");
    assert_int_equal(verdict.layers.jobs[0].retries, 2);
    assert_string_equal(verdict.layers.jobs[1].program, "main");
    assert_int_equal(verdict.layers.jobs[1].retries, 1);
}

TEST(another_command_is_not_a_retry)
{
    sim_start("retries_per_minute = 0");
    assert_fate(run_once(&sim.main, "curl a"), "first");
    assert_fate(run_once(&sim.main, "curl b"), "first");
    assert_fate(run_once(&sim.main, "curl a"), "budget");
}

TEST(live_siblings_have_a_first_attempt_each)
{
    sim_start("retries_per_minute = 0");
    static struct process workers[32];
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        sim_spawn(&workers[i], &sim.main, "worker");
        assert_int_equal(sim_repeat(3, ASK(.by = &workers[i]), FAILURE), 1);
    }
    struct process lucky;
    sim_spawn(&lucky, &sim.main, "worker");
    sim_try(ASK(.by = &lucky), SUCCESS);
    assert_fate(sim_try(ASK(.by = &workers[0]), FAILURE), "first");
}

TEST(a_worker_that_started_before_the_failure_is_not_its_retry)
{
    sim_start("retries_per_minute = 0");
    struct process slow;
    sim_spawn(&slow, &sim.main, "curl");
    run_once(&sim.main, "curl");
    assert_fate(sim_try(ASK(.by = &slow), FAILURE), "first");
}

TEST(parallel_recipes_and_wrappers_each_keep_their_own_series)
{
    sim_start(AMPLE);
    struct process wrappers[8];
    uint32_t series[COUNT_OF(wrappers)];
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        sim_spawn(&wrappers[i], &sim.main, "sh");
    for (uint32_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
            struct verdict verdict = run_once(&wrappers[i], "curl");
            assert_fate(verdict, round ? "bucket" : "first");
            assert_int_equal(verdict.depth, round);
            if (round)
                assert_int_equal(verdict.series, series[i]);
            series[i] = verdict.series;
        }
    }
}

TEST(job_retries_are_seen_among_hundreds_of_other_failed_jobs)
{
    enum { JOBS = 400 };
    static struct process child;
    sim_start("retries_per_minute = 0");
    for (unsigned round = 0; round < 2; round++) {
        unsigned sent = 0;
        for (uint64_t job = 0; job < JOBS; job++) {
            sim_spawn(&child, &sim.main, "curl");
            sent += sim_repeat(1, ASK(.by = &child, .url = job), FAILURE);
            sim_exit(&child);
        }
        assert_int_equal(sent, round ? 0 : JOBS);
    }
}

TEST(one_failure_has_one_successor)
{
    sim_start(AMPLE);
    run_once(&sim.main, "worker");
    struct process workers[2];
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        sim_spawn(&workers[i], &sim.main, "worker");
    assert_fate(sim_try(ASK(.by = &workers[0]), FAILURE), "bucket");
    assert_fate(sim_try(ASK(.by = &workers[1]), FAILURE), "first");
}

TEST(a_process_of_unknown_ancestry_is_nobodys_retry)
{
    sim_start("retries_per_minute = 0");
    run_once(&sim.main, "curl");
    struct process orphan;
    sim_spawn(&orphan, &sim.main, "curl");
    orphan.lineage.depth = 0;
    assert_fate(sim_try(ASK(.by = &orphan), FAILURE), "first");
}

TEST(a_recurring_job_has_free_repeats)
{
    sim_start("retries_per_minute = 0");
    struct process healthy;
    sim_spawn(&healthy, &sim.main, "poll");
    sim_try(ASK(.by = &healthy), SUCCESS);
    sim_exit(&healthy);
    for (int run = 0; run < 1 + 3; run++)
        assert_fate(run_once(&sim.main, "poll"), "first");
    assert_fate(run_once(&sim.main, "poll"), "budget");
}

/* The connection dies under an attempt, and libcurl wants to send it again. */
static struct verdict resend(struct attempt *attempt)
{
    core_settle(&sim.main.core, attempt, &ENDS(OUTCOME_AMBIGUOUS, .provisional = true), sim.now_ns);
    core_resend(&sim.main.core, attempt, sim.now_ns);
    return attempt->verdict;
}

TEST(only_the_first_resend_of_a_first_attempt_is_free)
{
    sim_start("mode = enforce");
    struct attempt attempt = sim_begin(PLAIN);
    assert_fate(resend(&attempt), "free");
    assert_int_equal(attempt.verdict.layer, LAYER_TRANSPORT);
    assert_true(core_guards_resend(&attempt));
    assert_fate(resend(&attempt), "bucket");
    core_settle(&sim.main.core, &attempt, &FAILURE, sim.now_ns);

    attempt = sim_begin(SAME_HANDLE);
    assert_fate(resend(&attempt), "inner_layer");
}

TEST(some_settings_refuse_the_first_resend)
{
    static const struct {
        const char *settings;
        struct facts facts;
        const char *fate;
    } cases[] = {
        {"retries_per_minute = 0", {.write = true}, "free"},
        {"max_attempts = 1\nrun_allowance = 0\nbreaker = 1", {0}, "free"},
        {"owner = transport", {0}, "free"},
        {"owner = any", {0}, "free"},
        {"owner = client", {0}, "not_owner"},
        {"owner = job", {0}, "not_owner"},
        {"unsafe_writes = refuse", {0}, "free"},
        {"unsafe_writes = refuse", {.write = true}, "unsafe_write"},
        {"unsafe_writes = refuse", {.write = true, .idempotency_key = 7}, "free"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sim_start("%s", cases[i].settings);
        struct attempt attempt = sim_begin(ASK(.facts = cases[i].facts));
        assert_int_equal(core_guards_resend(&attempt), strcmp(cases[i].fate, "free") != 0);
        assert_fate(resend(&attempt), cases[i].fate);
        assert_int_equal(attempt.verdict.unsafe,
                         cases[i].facts.write && !cases[i].facts.idempotency_key);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacked_layers_add),
        cmocka_unit_test(an_owner_is_the_only_layer_that_retries),
        cmocka_unit_test(an_outer_retry_stops_inner_ones_even_if_it_was_refused),
        cmocka_unit_test(a_layer_refusal_lapses_for_one_attempt_after_ten_refusals_or_ten_seconds),
        cmocka_unit_test(an_outer_attempt_restarts_the_count_of_refusals),
        cmocka_unit_test(a_lapse_that_finds_no_token_stays_open),
        cmocka_unit_test(a_restarted_daemon_still_connects),
        cmocka_unit_test(job_layers_are_named_inner_to_outer),
        cmocka_unit_test(another_command_is_not_a_retry),
        cmocka_unit_test(live_siblings_have_a_first_attempt_each),
        cmocka_unit_test(a_worker_that_started_before_the_failure_is_not_its_retry),
        cmocka_unit_test(parallel_recipes_and_wrappers_each_keep_their_own_series),
        cmocka_unit_test(job_retries_are_seen_among_hundreds_of_other_failed_jobs),
        cmocka_unit_test(one_failure_has_one_successor),
        cmocka_unit_test(a_process_of_unknown_ancestry_is_nobodys_retry),
        cmocka_unit_test(a_recurring_job_has_free_repeats),
        cmocka_unit_test(only_the_first_resend_of_a_first_attempt_is_free),
        cmocka_unit_test(some_settings_refuse_the_first_resend),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
