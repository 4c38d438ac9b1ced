/* All the rules at once, under seeded random settings, processes, calls and outcomes. */
#include "expect.h"
#include "sim.h"

#include <stdio.h>

#define PICK(choices) (choices)[sim_random(&world.seed, COUNT_OF(choices))]

enum { WORLDS = 200, STEPS = 800, PROCESSES = 3, URLS = 3 };

static const char *const hosts[] = {"api", "db", "a.shop"};

static struct {
    uint64_t seed;
    struct process processes[PROCESSES];
} world;

static void start_world(uint64_t seed, const char *mode)
{
    static const char *const choices[][3] = {
        {"retries_per_minute = 6", "retries_per_minute = 600"},
        {"burst = 1", "burst = 10"},
        {"retry_ratio = 0", "retry_ratio = 1"},
        {"free_repeats = 0"},
        {"probe_interval = 0", "probe_interval = 1s"},
        {"window = 20s"},
        {"owner = any", "owner = client"},
        {"max_attempts = 4"},
        {"run_allowance = 30"},
        {"deadline = 30s"},
        {"retry_after = ignore"},
        {"max_wait = 500ms"},
        {"backoff = 10ms..1s"},
        {"permanent = refuse"},
        {"unsafe_writes = refuse"},
        {"breaker = 5"},
    };
    world.seed = seed;
    char settings[640] = "";
    size_t length = 0;
    for (size_t key = 0; key < COUNT_OF(choices); key++) {
        const char *choice = PICK(choices[key]);
        if (choice)
            length += (size_t)snprintf(settings + length, sizeof settings - length, "%s\n", choice);
    }
    sim_start("mode = %s\n%s[destination shop]\nhost = *.shop\nretries_per_minute = 3", mode,
              settings);
    for (size_t i = 0; i < PROCESSES; i++)
        sim_spawn(&world.processes[i], &sim.main, "worker");
}

/* Time passes, now and then a process is run again, and one of them makes an attempt. */
static struct ask next_ask(void)
{
    static const uint64_t gaps_ms[] = {0, 0, 1, 10, 100, 400};
    sim_pass(PICK(gaps_ms) * MS_NS);
    struct ask ask = {.by = &PICK(world.processes)};
    if (!sim_random(&world.seed, 20)) {
        sim_exit(ask.by);
        sim_spawn(ask.by, &sim.main, "worker");
    }
    ask.host = PICK(hosts);
    ask.url = sim_random(&world.seed, URLS);
    ask.facts.write = ask.url == 0;
    ask.facts.same_handle = sim_random(&world.seed, 2);
    ask.facts.declared_retries = !sim_random(&world.seed, 10);
    return ask;
}

static struct result next_failure(void)
{
    const struct result failures[] = {FAILURE,
                                      FAILURE,
                                      FAILURE,
                                      THROTTLED(2 * SECOND_NS),
                                      ENDS(OUTCOME_AMBIGUOUS),
                                      ENDS(OUTCOME_PERMANENT)};
    return PICK(failures);
}

TEST(the_cap_holds)
{
    for (uint64_t seed = 1; seed <= WORLDS; seed++) {
        start_world(seed, "enforce");
        const struct policy *policy = &sim.settings.general;
        uint64_t retries = 0, probes = 0, shop_retries = 0;
        for (int step = 0; step < STEPS; step++) {
            struct ask ask = next_ask();
            ask.patience_ns = step % 2 ? NEVER : 0;
            struct verdict verdict = sim_try(ask, next_failure());
            assert_true(verdict.waited_ns <= min_u64(ask.patience_ns, policy->max_wait_ns + MS_NS));
            if (verdict.decision != DECISION_SENT || !verdict.depth)
                continue;
            bool probe = verdict.payer == PAYER_PROBE;
            probes += probe;
            retries += !probe;
            shop_retries += !probe && ask.host == hosts[2];
            uint64_t age_ns = sim.now_ns - sim.run.started_ns;
            assert_true(retries <= policy->burst + policy->retries_per_minute * age_ns / MINUTE_NS);
            assert_true(shop_retries <= 3 + 3 * age_ns / MINUTE_NS);
            assert_true(retries + probes <= sim.settings.run_allowance);
            assert_true(age_ns < sim.settings.deadline_ns);
            /* A destination that has never been tried counts as quiet. */
            assert_true(!probe ||
                        probes <= COUNT_OF(hosts) * (1 + age_ns / policy->probe_interval_ns));
        }
    }
}

/* Whether the refusal is one that stands, by its setting's own terms, until the window ends. */
static bool stands_for_the_window(enum reason reason)
{
    const struct policy *policy = &sim.settings.general;
    return (reason >= REASON_DEADLINE && reason <= REASON_UNSAFE_WRITE) ||
           (reason == REASON_BREAKER && !policy->probe_interval_ns);
}

TEST(nothing_stays_locked_out_after_recovery)
{
    for (uint64_t seed = 1; seed <= WORLDS; seed++) {
        start_world(seed, "enforce");
        for (int step = 0; step < STEPS; step++) {
            struct ask ask = next_ask();
            sim_try(ask, sim_random(&world.seed, 5) ? next_failure() : SUCCESS);
        }
        struct ask ask = next_ask();
        ask.facts.declared_retries = 0;
        uint64_t recovered_ns = sim.now_ns;
        bool asked_for = false;
        for (enum reason reason; (reason = sim_try(ask, SUCCESS).reason);) {
            asked_for |= stands_for_the_window(reason);
            /* The slowest of these settings has a token and its reserve after 40 s. */
            assert_true(sim.now_ns - recovered_ns <=
                        (asked_for ? sim.settings.general.window_ns : 41 * SECOND_NS));
            sim_pass(100 * MS_NS);
        }
        assert_int_equal(sim_repeat(20, ask, SUCCESS), 20);
    }
}

/* Observing cannot predict a wait's effects, or unsend a success, so these callers do not block and
 * what enforcing refuses would have failed. */
TEST(observe_predicts_exactly_what_enforce_refuses)
{
    static enum reason refused[STEPS];
    for (uint64_t seed = 1; seed <= WORLDS; seed++) {
        for (int observing = 0; observing < 2; observing++) {
            start_world(seed, observing ? "observe" : "enforce");
            sim.budget.salt = seed;
            for (int step = 0; step < STEPS; step++) {
                struct ask ask = next_ask();
                struct result result = next_failure();
                if (!sim_random(&world.seed, 5) && !(observing && refused[step]))
                    result = SUCCESS;
                struct verdict verdict = sim_try(ask, result);
                if (!observing)
                    refused[step] = verdict.decision ? verdict.reason : REASON_NONE;
                else
                    assert_int_equal(verdict.decision ? verdict.reason : REASON_NONE,
                                     refused[step]);
                assert_int_not_equal(verdict.decision,
                                     observing ? DECISION_REFUSED : DECISION_WOULD_REFUSE);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cap_holds),
        cmocka_unit_test(nothing_stays_locked_out_after_recovery),
        cmocka_unit_test(observe_predicts_exactly_what_enforce_refuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
