/* The token bucket, and the cap under real threads. */
#include "expect.h"
#include "sim.h"

#include <pthread.h>

#define START_NS (400 * UINT64_C(86400) * SECOND_NS)

enum { THREADS = 8, TRIES = 20000 };

static unsigned drain(struct bucket *bucket, uint64_t now_ns)
{
    unsigned taken = 0;
    while (bucket_take(bucket, TOKEN, 0, now_ns))
        taken++;
    return taken;
}

TEST(a_bucket_without_terms_gives_nothing)
{
    struct bucket bucket = {0};
    assert_int_equal(drain(&bucket, START_NS), 0);
    assert_int_equal(bucket_wait_ns(&bucket, TOKEN, START_NS), NEVER);
}

TEST(the_refill_loses_nothing_to_rounding)
{
    static const uint32_t rates[] = {1, 7, 60, 999, 100000};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        struct bucket bucket = {0};
        bucket_tune(&bucket, terms_of(rates[i], 10), START_NS);
        unsigned taken = 0;
        for (uint64_t at_ns = 0; at_ns <= 2 * MINUTE_NS; at_ns += 3 * MS_NS)
            taken += drain(&bucket, START_NS + at_ns);
        assert_int_equal(taken, 10 + 2 * rates[i]);
    }
}

TEST(the_level_stops_at_the_burst_even_at_the_highest_rate)
{
    struct bucket bucket = {0};
    bucket_tune(&bucket, terms_of(RATE_MAX, RATE_MAX), 1);
    bucket_give(&bucket, TOKEN, 1);
    assert_int_equal(bucket_level(&bucket, 100 * START_NS), RATE_MAX * TOKEN);
}

TEST(a_draw_leaves_what_it_is_told_to_keep)
{
    struct bucket bucket = {0};
    bucket_tune(&bucket, terms_of(60, 3), START_NS);
    assert_true(bucket_take(&bucket, TOKEN, 2 * TOKEN, START_NS));
    assert_false(bucket_take(&bucket, TOKEN, 2 * TOKEN, START_NS));
    assert_int_equal(bucket_wait_ns(&bucket, 3 * TOKEN, START_NS), SECOND_NS);
    assert_int_equal(bucket_wait_ns(&bucket, 4 * TOKEN, START_NS), NEVER);
}

TEST(a_clock_reading_from_the_past_mints_nothing)
{
    struct bucket bucket = {0};
    bucket_tune(&bucket, terms_of(60, 5), START_NS);
    assert_int_equal(drain(&bucket, START_NS + MINUTE_NS), 5);
    assert_int_equal(drain(&bucket, START_NS), 0);
    assert_int_equal(drain(&bucket, START_NS + MINUTE_NS), 0);
}

TEST(nor_does_a_retune_with_one)
{
    struct bucket bucket = {0};
    bucket_tune(&bucket, terms_of(60, 10), START_NS);
    assert_int_equal(drain(&bucket, START_NS + MINUTE_NS), 10);
    for (uint32_t rate = 60; rate <= 600; rate += 60) {
        bucket_tune(&bucket, terms_of(rate, 10), START_NS);
        assert_int_equal(drain(&bucket, START_NS + MINUTE_NS), 0);
    }
    assert_int_equal(drain(&bucket, START_NS + MINUTE_NS + 550 * MS_NS), 5);
}

TEST(retuning_keeps_the_level_cut_to_the_new_burst)
{
    struct bucket bucket = {0};
    bucket_tune(&bucket, terms_of(60, 60), START_NS);
    bucket_tune(&bucket, terms_of(6, 10), START_NS);
    for (uint32_t round = 0; round < 3 * BUCKET_TERMS_SLOTS; round++) {
        bucket_tune(&bucket, terms_of(round * 1000, 100), START_NS);
        assert_int_equal(bucket_level(&bucket, START_NS), 10 * TOKEN);
    }
    bucket_tune(&bucket, terms_of(120, 100), START_NS);
    assert_int_equal(drain(&bucket, START_NS + SECOND_NS), 12);
}

TEST(a_member_changes_a_budgets_terms_only_by_giving_others)
{
    static struct settings member;
    sim_start("mode = enforce");
    member = sim.settings;
    sim_start("retries_per_minute = 5");
    budget_join(&sim.budget, &member, sim.now_ns);
    assert_int_equal(bucket_terms(&sim.budget.bucket).burst_milli, 5 * TOKEN);
    member.terms_given = true;
    budget_join(&sim.budget, &member, sim.now_ns);
    assert_int_equal(bucket_terms(&sim.budget.bucket).burst_milli, 60 * TOKEN);
    assert_int_equal(sim_tokens(), 5);
}

static _Atomic unsigned granted;

static unsigned in_threads(void *(*work)(void *), void *context)
{
    pthread_t threads[THREADS];
    STORE(granted, 0);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, context), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return LOAD(granted);
}

static _Atomic unsigned rises, started;

static void *draw_and_retune(void *bucket)
{
    uint64_t lowest = UINT64_MAX;
    uint32_t first_rate = ADD(started, 1) % THREADS * TRIES;
    for (uint32_t try = 0; try < TRIES; try++) {
        bucket_tune(bucket, terms_of(first_rate + try, RATE_MAX), START_NS);
        ADD(granted, bucket_take(bucket, TOKEN, 0, START_NS));
        uint64_t level = bucket_level(bucket, START_NS);
        ADD(rises, level > lowest);
        lowest = level;
    }
    return NULL;
}

TEST(threads_that_draw_and_retune_get_exactly_the_level)
{
    for (int round = 0; round < 5; round++) {
        struct bucket bucket = {0};
        bucket_tune(&bucket, terms_of(60, THREADS * TRIES / 2), START_NS);
        assert_int_equal(in_threads(draw_and_retune, &bucket), THREADS * TRIES / 2);
        assert_int_equal(LOAD(rises), 0);
    }
}

/* Leaves what a caller does that is killed after it has claimed `slot`. */
static void abandon_claim(struct bucket *bucket, unsigned slot)
{
    STORE(bucket->claims, LOAD(bucket->claims) | UINT64_C(1) << (64 - BUCKET_TERMS_SLOTS + slot));
}

TEST(a_retune_spares_the_slots_of_others_until_all_have_long_been_abandoned)
{
    struct bucket bucket = {0};
    bucket_tune(&bucket, terms_of(0, 10), START_NS);
    for (unsigned slot = 3; slot < BUCKET_TERMS_SLOTS; slot++)
        abandon_claim(&bucket, slot);
    for (uint32_t burst = 11; burst <= 20; burst++) {
        bucket_tune(&bucket, terms_of(0, burst), START_NS + MINUTE_NS);
        assert_int_equal(bucket_terms(&bucket).burst_milli, burst * TOKEN);
    }
    for (unsigned slot = 3; slot < BUCKET_TERMS_SLOTS; slot++)
        assert_int_equal(LOAD(bucket.terms[slot]), 0);

    abandon_claim(&bucket, LOAD(bucket.spent) % BUCKET_TERMS_SLOTS == 1 ? 2 : 1);
    bucket_tune(&bucket, terms_of(0, 30), START_NS + MINUTE_NS + SECOND_NS);
    assert_int_equal(bucket_terms(&bucket).burst_milli, 20 * TOKEN);
    bucket_tune(&bucket, terms_of(0, 30), START_NS + 2 * MINUTE_NS);
    assert_int_equal(bucket_terms(&bucket).burst_milli, 30 * TOKEN);
    assert_int_equal(drain(&bucket, START_NS + 2 * MINUTE_NS), 10);
}

/* Version 0.1.0 kept a count of retunes in this word, and its budgets are still opened. */
TEST(a_bucket_can_be_retuned_whatever_count_its_claims_begin_as)
{
    for (uint64_t count = 0; count < 1024; count++) {
        struct bucket bucket = {0};
        bucket_tune(&bucket, terms_of(0, 10), START_NS);
        STORE(bucket.claims, count);
        for (uint32_t burst = 11; burst <= 13; burst++) {
            bucket_tune(&bucket, terms_of(0, burst), START_NS);
            assert_int_equal(bucket_terms(&bucket).burst_milli, burst * TOKEN);
        }
        assert_int_equal(drain(&bucket, START_NS), 10);
    }
}

static void *storm(void *context)
{
    struct attempt attempt = {0};
    for (int try = 0; try < TRIES; try++) {
        sim_open(&attempt, PLAIN);
        if (attempt.verdict.decision == DECISION_SENT) {
            ADD(granted, 1);
            core_settle(&sim.main.core, &attempt, &FAILURE, sim.now_ns);
        }
    }
    return context;
}

TEST(storming_threads_get_exactly_what_the_settings_allow)
{
    static const char *const limits[] = {"burst = 50000", "burst = 99999\nrun_allowance = 50000",
                                         "burst = 99999\nmax_attempts = 50001"};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        sim_start("%s", limits[i]);
        sim_try(PLAIN, FAILURE);
        assert_int_equal(in_threads(storm, NULL), 50000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bucket_without_terms_gives_nothing),
        cmocka_unit_test(the_refill_loses_nothing_to_rounding),
        cmocka_unit_test(the_level_stops_at_the_burst_even_at_the_highest_rate),
        cmocka_unit_test(a_draw_leaves_what_it_is_told_to_keep),
        cmocka_unit_test(a_clock_reading_from_the_past_mints_nothing),
        cmocka_unit_test(nor_does_a_retune_with_one),
        cmocka_unit_test(retuning_keeps_the_level_cut_to_the_new_burst),
        cmocka_unit_test(a_member_changes_a_budgets_terms_only_by_giving_others),
        cmocka_unit_test(threads_that_draw_and_retune_get_exactly_the_level),
        cmocka_unit_test(a_retune_spares_the_slots_of_others_until_all_have_long_been_abandoned),
        cmocka_unit_test(a_bucket_can_be_retuned_whatever_count_its_claims_begin_as),
        cmocka_unit_test(storming_threads_get_exactly_what_the_settings_allow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
