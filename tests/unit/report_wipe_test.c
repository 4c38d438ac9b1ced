/* The replay's quick reset, against whatever the core leaves in a budget. */
#include "../../tools/report/wipe.h"
#include "expect.h"
#include "sim.h"

#include <stdio.h>

static void play(unsigned attempts, uint64_t seed)
{
    static struct process child;
    sim_start("breaker = 5\n[destination own]\nhost = host1*\nretries_per_minute = 5");
    sim_spawn(&child, &sim.main, "child");
    while (attempts--) {
        char host[32];
        snprintf(host, sizeof host, "host%u", (unsigned)sim_random(&seed, 700));
        struct ask ask = {
            .by = sim_random(&seed, 2) ? &child : NULL, .host = host, .url = sim_random(&seed, 20)};
        sim_pass(MS_NS);
        sim_repeat(1 + (unsigned)sim_random(&seed, 3), ask,
                   sim_random(&seed, 2) ? SUCCESS : FAILURE);
    }
}

static bool has_shelved(void)
{
    for (size_t place = 0; place < SHELF_MAX; place++)
        if (LOAD(sim.budget.shelf[place]))
            return true;
    return false;
}

TEST(a_wiped_budget_is_all_zeros_after_any_amount_of_traffic)
{
    static const struct budget empty;
    bool shelved = false;
    for (unsigned attempts = 1; attempts < 20000; attempts += 1 + attempts / 2) {
        play(attempts, attempts);
        shelved |= has_shelved();
        budget_wipe(&sim.budget);
        assert_memory_equal(&sim.budget, &empty, sizeof empty);
    }
    assert_true(shelved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wiped_budget_is_all_zeros_after_any_amount_of_traffic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
