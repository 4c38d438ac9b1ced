/* `retrycap status`: the live budgets, once. */
#include "status.h"

#include "clock.h"
#include "lookup.h"
#include "traffic.h"

#include <stdio.h>
#include <stdlib.h>

enum { OPTION_JSON, OPTION_PROMETHEUS, OPTION_INTERVAL, OPTION_ALL };
enum { TOP_DESTINATIONS = 5 };

/* Drops all but one budget and its runs. */
static bool narrow(const struct scope *scope, struct snapshot *snapshot, const char *name)
{
    const struct run_view *member;
    const struct budget_view *wanted = lookup_budget(scope, snapshot, name, &member);
    if (!wanted)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < snapshot->run_count; i++)
        if (run_draws_on(&snapshot->runs[i], wanted))
            snapshot->runs[kept++] = snapshot->runs[i];
    snapshot->run_count = kept;
    for (size_t i = 0; i < snapshot->budget_count; i++)
        if (&snapshot->budgets[i] != wanted)
            free(snapshot->budgets[i].destinations);
    snapshot->budgets[0] = *wanted;
    snapshot->budget_count = 1;
    return true;
}

/* Rates take two snapshots. */
static struct snapshot *sample(const struct scope *scope, uint64_t interval_ns)
{
    struct snapshot *before = interval_ns ? snapshot_take(scope) : NULL;
    if (before && before->budget_count)
        clock_sleep_until(before->taken_ns + interval_ns);
    struct snapshot *now = lookup_snapshot(scope);
    if (now && before && before->budget_count)
        snapshot_measure(now, before);
    snapshot_free(before);
    return now;
}

static int status_main(const struct invocation *invocation)
{
    const char *const *options = invocation->options;
    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "status takes one budget at most");
    if (options[OPTION_JSON] && options[OPTION_PROMETHEUS])
        return command_usage_error(invocation, "choose one of --json and --prometheus");
    if (options[OPTION_PROMETHEUS] && options[OPTION_INTERVAL])
        return command_usage_error(invocation, "--prometheus prints counters, so it has no use "
                                               "for --interval");
    struct scope scope;
    uint64_t interval_ns;
    if (!lookup_interval(invocation, options[OPTION_INTERVAL], 0, &interval_ns) ||
        !lookup_scope(&scope, invocation))
        return EXIT_USAGE;
    struct snapshot *snapshot = sample(&scope, options[OPTION_PROMETHEUS] ? 0 : interval_ns);
    if (!snapshot)
        return EXIT_FAILURE;
    if (invocation->operand_count && !narrow(&scope, snapshot, invocation->operands[0])) {
        snapshot_free(snapshot);
        return EXIT_USAGE;
    }

    snapshot_sort(snapshot, (struct order){.column = BY_TROUBLE});
    if (options[OPTION_JSON])
        status_json(snapshot);
    else if (options[OPTION_PROMETHEUS])
        status_prometheus(snapshot);
    else if (snapshot->budget_count || snapshot->run_count)
        status_text(snapshot, options[OPTION_ALL] ? DESTINATIONS_MAX : TOP_DESTINATIONS);
    else
        printf("No budgets in %s.\nA program shows here under 'retrycap run', or with "
               "'budget = NAME'.\n",
               printable(scope.folder).text);
    snapshot_free(snapshot);
    return EXIT_SUCCESS;
}

const struct command status_command = {
    .name = "status",
    .summary = "show this user's live budgets",
    .usage = "[OPTIONS] [BUDGET]",
    .description =
        "Shows named budgets and runs, the most troubled first: mode, tokens, rates, top "
        "destinations, open breakers and lost log records. BUDGET picks one: a name, or a run's "
        "pid or the start of its id. A bare preload with no `budget` is private, and does not "
        "show.\n"
        "CALLS are first attempts, and WOULD is what observe mode would have refused. A state "
        "file that cannot be used is named on standard error and skipped.",
    .example = "retrycap status\n"
               "retrycap status --json --interval 10s payments",
    .options =
        (const struct command_option[]){
            [OPTION_JSON] = {"json", NULL, "print JSON, with every destination"},
            [OPTION_PROMETHEUS] = {"prometheus", NULL, "print metrics in Prometheus's text format"},
            [OPTION_INTERVAL] = {"interval", "DURATION",
                                 "measure rates for this long (1s); 0 prints totals at once"},
            [OPTION_ALL] = {"all", NULL, "list every destination, not the top five"},
            {NULL, NULL, NULL},
        },
    .setting_flags = SETTING_FLAG(KEY_STATE_DIR),
    .main = status_main,
};
