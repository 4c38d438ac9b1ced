/* `retrycap set`: a new mode, rate or burst for a running budget. */
#include "clock.h"
#include "steer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_OWN_MODE };

#define CHANGEABLE \
    (SETTING_FLAG(KEY_MODE) | SETTING_FLAG(KEY_RETRIES_PER_MINUTE) | SETTING_FLAG(KEY_BURST))

/* As in the file, a burst that has no value of its own follows the rate. */
static struct terms wanted_terms(struct terms now, const char *const *flags,
                                 const struct policy *given)
{
    struct terms asked = policy_terms(given);
    struct terms wanted = now;
    if (flags[KEY_RETRIES_PER_MINUTE])
        wanted.per_minute_milli = asked.per_minute_milli;
    if (flags[KEY_BURST])
        wanted.burst_milli = asked.burst_milli;
    else if (now.burst_milli == now.per_minute_milli)
        wanted.burst_milli = wanted.per_minute_milli;
    return wanted;
}

/* Earned tokens are spent before the bucket, so they would let a storm outlive the new cap. */
static void cut_earned(struct budget *budget, uint32_t limit_milli)
{
    for (size_t slot = 0; slot < DESTINATIONS_MAX; slot++) {
        if (!LOAD(budget->destination_keys[slot]))
            continue;
        struct destination *destination = &budget->destinations[slot];
        uint32_t earned = LOAD(destination->earned_milli);
        for (int tries = 0; tries < CAS_TRIES && earned > limit_milli; tries++)
            if (CAS(destination->earned_milli, &earned, limit_milli))
                break;
    }
}

/* A figure that stays is left to Redis, where another member may just have changed it. */
static bool tune_fleet(struct budget *budget, const char *const *flags, struct terms before,
                       struct terms terms)
{
    char bytes[PROBLEM_SIZE];
    struct text problem = text_in(bytes, sizeof bytes);
    bool new_burst = flags[KEY_BURST] || terms.burst_milli != before.burst_milli;
    if (fleet_set(budget, flags[KEY_RETRIES_PER_MINUTE] ? terms.per_minute_milli / TOKEN : NO_LIMIT,
                  new_burst ? terms.burst_milli / TOKEN : NO_LIMIT, &problem))
        return true;
    command_error("%s%s", bytes, flags[KEY_MODE] ? "; the mode was left as it is" : "");
    return false;
}

static bool set_terms(struct budget *budget, const struct budget_view *view,
                      const char *const *flags, const struct policy *given)
{
    struct terms before = fleet_rules(view) ? fleet_terms(view) : view->terms;
    struct terms terms = wanted_terms(before, flags, given);
    if (!fleet_rules(view))
        bucket_tune(&budget->bucket, terms, clock_now_ns());
    else if (!tune_fleet(budget, flags, before, terms))
        return false;
    if (terms.burst_milli < before.burst_milli)
        cut_earned(budget, terms.burst_milli);
    if (terms.burst_milli > before.burst_milli)
        puts("A larger burst brings no tokens with it; 'retrycap reset' fills the bucket.");
    if (terms.per_minute_milli && !terms.burst_milli)
        puts("With a burst of 0 the bucket pays for no retry, whatever the rate.");
    if (view->has_fleet && !fleet_rules(view))
        puts("This machine has not reached its fleet; when it does, the fleet's rate applies.");
    return true;
}

static int change(struct budget *budget, const struct budget_view *view,
                  const struct invocation *invocation, const struct scope *scope)
{
    const char *const *flags = invocation->flags;
    const struct policy *given = &scope->settings->general;
    bool switches_on = flags[KEY_MODE] && given->mode != MODE_OFF;
    if (switches_on && view->own_mode == MODE_OFF && view->file.is_run) {
        command_error("run %s started with mode off, so its processes have not joined its budget "
                      "and cannot be switched on; start it again with --mode observe",
                      view->file.name);
        return EXIT_FAILURE;
    }
    if ((flags[KEY_RETRIES_PER_MINUTE] || flags[KEY_BURST]) &&
        !set_terms(budget, view, flags, given))
        return EXIT_FAILURE;
    if (flags[KEY_MODE]) {
        STORE(budget->mode_set_ns, clock_now_ns());
        STORE(budget->mode_override, 1 + given->mode);
    } else if (invocation->options[OPTION_OWN_MODE]) {
        STORE(budget->mode_override, 0);
    }
    if (flags[KEY_MODE] && view->has_fleet)
        puts("The mode changes on this machine alone.");
    if (switches_on && !view->file.is_run)
        puts("Processes that started with mode off have not joined, and stay off. Those that start "
             "later in a milder mode keep it.");
    return EXIT_SUCCESS;
}

/* Reads "mode=observe" as --mode observe. No budget has '=' in its name. */
static bool take_assignment(struct invocation *invocation, const char *operand)
{
    size_t length = strcspn(operand, "=");
    enum key key = config_find_key(operand, length);
    if (key == KEY_COUNT || !(SETTING_FLAG(key) & CHANGEABLE)) {
        command_usage_error(invocation,
                            "\"%.*s\" cannot be set on a running budget; mode, retries_per_minute "
                            "and burst can",
                            (int)length, operand);
        return false;
    }
    invocation->flags[key] = operand + length + 1;
    return true;
}

static int set_main(const struct invocation *typed)
{
    struct invocation invocation = *typed;
    const char *name = NULL;
    for (char **operand = invocation.operands; *operand; operand++) {
        if (strchr(*operand, '=')) {
            if (!take_assignment(&invocation, *operand))
                return EXIT_USAGE;
        } else if (name) {
            return command_usage_error(typed, "set takes one budget, not also \"%s\"", *operand);
        } else {
            name = *operand;
        }
    }
    const char *const *flags = invocation.flags;
    bool own_mode = invocation.options[OPTION_OWN_MODE];
    if (flags[KEY_MODE] && own_mode)
        return command_usage_error(typed, "choose one of --mode and --own-mode");
    if (!flags[KEY_MODE] && !own_mode && !flags[KEY_RETRIES_PER_MINUTE] && !flags[KEY_BURST])
        return command_usage_error(typed, "set needs --mode, --retries-per-minute or --burst");
    return steer(&invocation, name, change);
}

const struct command set_command = {
    .name = "set",
    .summary = "change the mode, rate or burst of a running budget",
    .usage = "[OPTIONS] BUDGET [KEY=VALUE...]",
    .description =
        "Changes BUDGET at once, for all its members. BUDGET is a name, or a run's pid or the "
        "start of its id. What is not given stays as it is, except that a burst equal to the rate "
        "follows the rate. A smaller burst cuts the tokens; a larger one adds none. In a fleet, "
        "the rate and burst change for every machine.\n"
        "A mode holds until the next `set`, but a program that starts later in a milder mode keeps "
        "its own. A rate and burst hold until then, or until a member "
        "joins whose own rate settings differ from the last member's. A process that started with "
        "mode off has not joined, and cannot be switched on.",
    .example = "retrycap set payments --mode enforce --retries-per-minute 10\n"
               "retrycap set 3f9c burst=5",
    .options =
        (const struct command_option[]){
            [OPTION_OWN_MODE] = {"own-mode", NULL,
                                 "undo --mode: each member follows its own settings again"},
            {NULL, NULL, NULL},
        },
    .setting_flags = CHANGEABLE | SETTING_FLAG(KEY_BUDGET) | SETTING_FLAG(KEY_STATE_DIR),
    .main = set_main,
};
