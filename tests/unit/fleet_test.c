/* A budget in a fleet, in simulated time. The tests play Redis. */
#include "expect.h"
#include "sim.h"

#include "../../tools/fleet/address.h"
#include "../../tools/fleet/lease.h"
#include "../../tools/fleet/link.h"

#define OTHER ASK(.host = "other")

static struct lease lease;
static struct grant fleet;

/* One exchange, in which the fleet has `at_most` tokens to give. */
static struct lease_ask visit(uint32_t at_most)
{
    struct lease_ask ask = lease_ask(&lease, false, sim.now_ns);
    fleet.tokens = (uint32_t)min_u64(ask.wants, at_most);
    lease_accept(&lease, &ask, &fleet, sim.now_ns, sim.now_ns);
    return ask;
}

static void join(const char *settings, uint32_t rate, uint32_t burst, uint32_t members)
{
    sim_start("%s", settings);
    lease = (struct lease){.budget = &sim.budget};
    fleet = (struct grant){.retries_per_minute = rate, .burst = burst, .members = members};
    visit(0);
}

static unsigned retries_over(uint64_t span_ns, uint64_t step_ns)
{
    unsigned retries = 0;
    for (uint64_t until_ns = sim.now_ns + span_ns; sim.now_ns < until_ns; sim_pass(step_ns)) {
        struct verdict verdict = sim_try(PLAIN, FAILURE);
        retries += verdict.decision == DECISION_SENT && verdict.depth;
    }
    return retries;
}

TEST(a_budget_in_no_fleet_never_touches_the_tie)
{
    static const struct fleet_tie untouched;
    sim_start("retries_per_minute = 5");
    assert_int_equal(sim_repeat(20, PLAIN, FAILURE), 6);
    assert_memory_equal(&sim.budget.fleet, &untouched, sizeof untouched);
    assert_false(fleet_look(&sim.budget, sim.now_ns, &(struct fleet_view){0}));
}

TEST(a_linked_machine_spends_its_lease_and_nothing_else)
{
    join(PLAIN_BUCKET, 60000, 60, 4);
    assert_int_equal(sim_tokens(), 0);
    assert_int_equal(visit(100).wants, 3);
    assert_int_equal(retries_over(LINK_NS - 10 * MS_NS, 10 * MS_NS), 3);
}

TEST(the_link_lapses_by_itself_within_5_s)
{
    struct fleet_view view;
    join(PLAIN_BUCKET, 6000, 6000, 4);
    assert_true(fleet_look(&sim.budget, sim.now_ns, &view));
    assert_int_equal(view.state, FLEET_LINKED);
    assert_true(retries_over(5 * SECOND_NS, 10 * MS_NS) > 0);
    fleet_look(&sim.budget, sim.now_ns, &view);
    assert_int_equal(view.state, FLEET_FALLBACK);
}

TEST(a_lapsed_machine_gets_its_share_however_small)
{
    uint64_t seed = 7;
    for (int round = 0; round < 200; round++) {
        uint32_t rate = 1 + (uint32_t)sim_random(&seed, 600);
        uint32_t members = 1 + (uint32_t)sim_random(&seed, round % 2 ? 10 : 1000);
        join(PLAIN_BUCKET "window = 24h", rate, 1 + (uint32_t)sim_random(&seed, members), members);
        sim_pass(LINK_NS);
        uint64_t token_ns = members * MINUTE_NS / rate;
        assert_in_range(retries_over(10 * token_ns, token_ns / 50), 9, 11);
    }
}

TEST(a_link_that_comes_and_goes_gives_no_more_than_the_share)
{
    join(PLAIN_BUCKET "window = 24h", 6, 1, 1);
    unsigned retries = 0;
    for (int lapse = 0; lapse < 1000; lapse++) {
        sim_pass(LINK_NS);
        retries += retries_over(SECOND_NS, 100 * MS_NS);
        visit(0);
    }
    assert_in_range(retries, 60, 130); /* 100 in the mean */
}

TEST(a_share_of_nothing_allows_nothing)
{
    join("mode = enforce", 0, 0, 3);
    assert_int_equal(retries_over(MINUTE_NS, SECOND_NS), 0);
    assert_int_equal(sim_try(PLAIN, FAILURE).retry_in_ns, NEVER);
}

TEST(a_joining_program_leaves_the_fleets_terms_alone_until_the_budget_leaves)
{
    join(PLAIN_BUCKET "retries_per_minute = 5", 60, 60, 4);
    sim.settings.general.retries_per_minute = sim.settings.general.burst = 6000;
    budget_join(&sim.budget, &sim.settings, sim.now_ns);
    assert_int_equal(retries_over(3 * SECOND_NS, 10 * MS_NS), 0);
    lease_end(&sim.budget, sim.now_ns);
    sim_pass(SECOND_NS);
    assert_in_range(sim_tokens(), 99, 100);
}

TEST(successes_earn_tokens_on_the_smallest_share)
{
    join("mode = enforce", 60, 60, 10000);
    for (unsigned url = 1; url <= 50; url++)
        sim_try(ASK(.url = url), SUCCESS);
    assert_int_equal(sim_repeat(20, PLAIN, FAILURE), 1 + 5);
}

TEST(probes_are_twice_as_far_apart_as_the_shares_tokens)
{
    join("mode = enforce", 60, 60, 100);
    sim_try(PLAIN, FAILURE);
    for (int second = 0; second < 199; second++) {
        sim_pass(SECOND_NS);
        visit(0);
    }
    assert_fate(sim_try(PLAIN, FAILURE), "budget");
    sim_pass(2 * SECOND_NS);
    assert_fate(sim_try(PLAIN, FAILURE), "probe");
}

TEST(a_runaway_leaves_the_reserve_to_other_destinations)
{
    join(PLAIN_BUCKET, 60, 60, 4);
    visit(100);
    assert_int_equal(sim_repeat(9, PLAIN, FAILURE), 1 + 3);
    sim_pass(20 * SECOND_NS - LINK_NS);
    sim_repeat(9, PLAIN, FAILURE);
    assert_true(visit(1).needy);
    assert_int_equal(sim_repeat(9, PLAIN, FAILURE), 1);
    assert_int_equal(sim_repeat(2, OTHER, FAILURE), 2);
}

TEST(a_refusal_says_when_this_machines_turn_comes)
{
    join(PLAIN_BUCKET, 60, 60, 1000);
    sim_repeat(2, PLAIN, FAILURE);
    fleet.wait_ns = 90 * SECOND_NS;
    assert_true(visit(0).needy);
    assert_in_range(sim_try(PLAIN, FAILURE).retry_in_ns, 90 * SECOND_NS, 91 * SECOND_NS);
    assert_false(lease_watch(&lease, sim.now_ns + SECOND_NS));
    assert_true(lease_watch(&lease, sim.now_ns + HEARTBEAT_NS));
}

TEST(in_a_large_fleet_a_failure_fetches_a_token_and_quiet_returns_it)
{
    join(PLAIN_BUCKET, 60, 60, 1000);
    assert_int_equal(visit(100).wants, 0);
    assert_false(lease_watch(&lease, sim.now_ns));
    sim_try(PLAIN, FAILURE);
    assert_true(lease_watch(&lease, sim.now_ns));
    assert_false(visit(100).needy);
    assert_int_equal(sim_tokens(), 1);
    sim_pass(11 * SECOND_NS);
    assert_int_equal(visit(100).returns, 1);
    assert_int_equal(sim_tokens(), 0);
}

TEST(batches_grow_with_use_and_shrink_after_it)
{
    join(PLAIN_BUCKET, 4000, 4000, 1000);
    for (int exchanges = 0; exchanges < 12; exchanges++) {
        sim_repeat((unsigned)sim_tokens() + !exchanges, PLAIN, FAILURE);
        visit(4000);
    }
    assert_in_range(sim_tokens(), 500, 1001);
    sim_pass(3 * SECOND_NS);
    assert_true(visit(0).returns >= 498);
    assert_in_range(sim_tokens(), 1, 2);
}

TEST(addresses)
{
    struct address address;
    assert_null(address_parse("REDIS://[::1]:7000/12", &address));
    assert_string_equal(address.host, "::1");
    assert_int_equal(address.port, 7000);
    assert_int_equal(address.database, 12);
    assert_null(address_parse("valkeys://store.test:7000/", &address));
    assert_int_equal(address.transport, TRANSPORT_TLS);
    assert_null(address_parse("unix:///run/redis@a/r.sock?db=2", &address));
    assert_string_equal(address.host, "/run/redis@a/r.sock");
    assert_int_equal(address.database, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_budget_in_no_fleet_never_touches_the_tie),
        cmocka_unit_test(a_linked_machine_spends_its_lease_and_nothing_else),
        cmocka_unit_test(the_link_lapses_by_itself_within_5_s),
        cmocka_unit_test(a_lapsed_machine_gets_its_share_however_small),
        cmocka_unit_test(a_link_that_comes_and_goes_gives_no_more_than_the_share),
        cmocka_unit_test(a_share_of_nothing_allows_nothing),
        cmocka_unit_test(a_joining_program_leaves_the_fleets_terms_alone_until_the_budget_leaves),
        cmocka_unit_test(successes_earn_tokens_on_the_smallest_share),
        cmocka_unit_test(probes_are_twice_as_far_apart_as_the_shares_tokens),
        cmocka_unit_test(a_runaway_leaves_the_reserve_to_other_destinations),
        cmocka_unit_test(a_refusal_says_when_this_machines_turn_comes),
        cmocka_unit_test(in_a_large_fleet_a_failure_fetches_a_token_and_quiet_returns_it),
        cmocka_unit_test(batches_grow_with_use_and_shrink_after_it),
        cmocka_unit_test(addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
