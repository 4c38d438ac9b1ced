/* `retrycap reset`: a fresh start for a running budget. */
#include "clock.h"
#include "steer.h"

#include <stdio.h>
#include <stdlib.h>

static void fill(struct bucket *bucket)
{
    bucket_give(bucket, UINT64_MAX, clock_now_ns());
}

static void close_breakers(struct budget *budget)
{
    for (size_t slot = 0; slot < DESTINATIONS_MAX; slot++) {
        struct destination *destination = &budget->destinations[slot];
        if (LOAD(budget->destination_keys[slot]) && LOAD(destination->breaker_until_ns))
            breaker_close(destination);
    }
}

static int change(struct budget *budget, const struct budget_view *view,
                  const struct invocation *invocation, const struct scope *scope)
{
    (void)invocation;
    (void)scope;
    for (size_t slot = 0; slot < SECTION_BUDGETS_MAX; slot++)
        if (LOAD(budget->section_keys[slot]))
            fill(&budget->sections[slot].bucket);
    close_breakers(budget);
    if (view->open_breakers)
        printf("Closed %zu breaker%s.\n", view->open_breakers, plural(view->open_breakers));

    char bytes[PROBLEM_SIZE];
    struct text problem = text_in(bytes, sizeof bytes);
    if (!fleet_rules(view)) {
        fill(&budget->bucket);
    } else if (!fleet_reset(budget, &problem)) {
        command_error("this machine's sections and breakers were reset; in the fleet, %s", bytes);
        return EXIT_FAILURE;
    }
    budget_note_full(budget);
    return EXIT_SUCCESS;
}

static int reset_main(const struct invocation *invocation)
{
    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "reset takes one budget");
    return steer(invocation, invocation->operands[0], change);
}

const struct command reset_command = {
    .name = "reset",
    .summary = "refill a running budget and close its breakers",
    .usage = "[OPTIONS] BUDGET",
    .description = "Fills the bucket of BUDGET and those of its destination sections, and closes "
                   "its breakers. BUDGET is a name, or a run's pid or the start of its id.\n"
                   "In a fleet it fills the bucket that all machines share. Totals, a spent "
                   "`run_allowance` and whatever `set` changed stay as they are.",
    .example = "retrycap reset payments",
    .setting_flags = SETTING_FLAG(KEY_BUDGET) | SETTING_FLAG(KEY_STATE_DIR),
    .main = reset_main,
};
