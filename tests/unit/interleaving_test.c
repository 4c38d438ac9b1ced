/* Each test leaves shared state as a thread would that is overtaken, or killed, between two writes.
 */
#include "../../shim/core/parts.h"
#include "expect.h"
#include "sim.h"

#include <string.h>

TEST(a_breaker_that_opens_just_after_a_success_refuses_nothing)
{
    sim_start("breaker = 3");
    struct attempt attempt = sim_begin(PLAIN);
    core_settle(&sim.main.core, &attempt, &SUCCESS, sim.now_ns);
    struct destination *destination = &sim.budget.destinations[attempt.destination];
    STORE(destination->failed_ns, sim.now_ns);
    STORE(destination->breaker_until_ns, sim.now_ns + 10 * SECOND_NS);
    assert_int_equal(sim_repeat(10, PLAIN, SUCCESS), 10);
    assert_int_equal(LOAD(destination->breaker_until_ns), 0);
}

TEST(default_terms_give_way_to_a_member_that_has_tuned_but_not_yet_said_so)
{
    sim_start("mode = enforce");
    memset(&sim.budget, 0, sizeof sim.budget);
    bucket_tune(&sim.budget.bucket, terms_of(1, 1), sim.now_ns);
    budget_join(&sim.budget, &sim.settings, sim.now_ns);
    assert_int_equal(bucket_terms(&sim.budget.bucket).per_minute_milli, TOKEN);
}

TEST(a_destination_gets_its_name_though_another_thread_has_used_it_first)
{
    sim_start("mode = enforce");
    struct attempt attempt = sim_begin(PLAIN);
    struct shared_place *shared = &sim.budget.destinations[attempt.destination].place;
    shared_clear(shared, sizeof *shared);
    destination_claim(&sim.main.core, &attempt, sim.now_ns);
    struct place place;
    place_load(&place, shared);
    assert_string_equal(place.host, "api");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_breaker_that_opens_just_after_a_success_refuses_nothing),
        cmocka_unit_test(default_terms_give_way_to_a_member_that_has_tuned_but_not_yet_said_so),
        cmocka_unit_test(a_destination_gets_its_name_though_another_thread_has_used_it_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
