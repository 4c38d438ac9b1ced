#include "lookup.h"

#include "../cli/keys.h"
#include "../common/prefix.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ID_DIGITS_MIN = 4 };

bool lookup_scope(struct scope *scope, const struct invocation *invocation)
{
    scope->settings = command_settings(invocation, NULL);
    if (!scope->settings)
        return false;
    char bytes[PROBLEM_SIZE];
    struct text problem = text_in(bytes, sizeof bytes);
    struct text folder = text_in(scope->folder, sizeof scope->folder);
    const char *chosen = scope->settings->state_dir;
    if (*chosen && access(chosen, F_OK) != 0 && errno == ENOENT) {
        text_add(&folder, chosen);
        return true;
    }
    if (state_folder(scope->settings, &folder, &problem))
        return true;
    command_error("%s", bytes);
    return false;
}

struct snapshot *lookup_snapshot(const struct scope *scope)
{
    struct snapshot *snapshot = snapshot_take(scope);
    if (!snapshot)
        command_error("cannot list %s: %s", scope->folder, strerror(errno));
    for (size_t i = 0; snapshot && i < snapshot->problem_count; i++)
        command_error("skipped %s", snapshot->problems[i]);
    return snapshot;
}

static bool names_run(const char *name, const struct run_view *run)
{
    if (strcmp(name, say("%u", run->pid).text) == 0)
        return true;
    if (after_prefix(name, STATE_RUN_PREFIX))
        name += strlen(STATE_RUN_PREFIX);
    return strlen(name) >= ID_DIGITS_MIN && after_prefix(run->id, name);
}

static void list_known(const struct scope *scope, const struct snapshot *snapshot)
{
    if (!snapshot->budget_count && !snapshot->run_count) {
        fprintf(stderr, "There are no budgets in %s.\n", printable(scope->folder).text);
        return;
    }
    fputs("Known budgets:\n", stderr);
    for (size_t i = 0; i < snapshot->budget_count; i++)
        if (!snapshot->budgets[i].file.is_run)
            fprintf(stderr, "  %s\n", snapshot->budgets[i].file.name);
    for (size_t i = 0; i < snapshot->run_count; i++) {
        const struct run_view *run = &snapshot->runs[i];
        fprintf(stderr, "  %s (a run of %s, pid %u%s%s)\n", run->id, run->program, run->pid,
                run->budget[0] ? ", on " : "", run->budget);
    }
}

struct budget_view *lookup_budget(const struct scope *scope, const struct snapshot *snapshot,
                                  const char *name, const struct run_view **member)
{
    struct budget_view *budgets = snapshot->budgets;
    *member = NULL;
    for (size_t i = 0; i < snapshot->budget_count; i++)
        if (!budgets[i].file.is_run && strcmp(budgets[i].file.name, name) == 0)
            return &budgets[i];

    const struct run_view *run = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < snapshot->run_count; i++) {
        if (names_run(name, &snapshot->runs[i])) {
            run = &snapshot->runs[i];
            matches++;
        }
    }
    for (size_t i = 0; matches == 1 && i < snapshot->budget_count; i++) {
        if (run_draws_on(run, &budgets[i])) {
            *member = budgets[i].file.is_run ? NULL : run;
            return &budgets[i];
        }
    }

    if (matches > 1)
        command_error("\"%s\" fits %zu runs; give more of the id", name, matches);
    else if (matches)
        command_error("run %s draws on %s, whose file is missing or unusable", run->id,
                      run->budget);
    else if (*name)
        command_error("no budget or run is called \"%s\"", name);
    else
        command_error("name a budget, or a run by its id or pid");
    list_known(scope, snapshot);
    return NULL;
}

bool lookup_interval(const struct invocation *invocation, const char *value, uint64_t least_ns,
                     uint64_t *interval_ns)
{
    /* max_wait takes any duration, so it lends its parser. */
    const struct settings *parsed = key_try(KEY_MAX_WAIT, value ? value : "1s");
    *interval_ns = parsed ? parsed->general.max_wait_ns : NEVER;
    if (*interval_ns >= least_ns && *interval_ns <= HOUR_NS)
        return true;
    struct phrase least;
    struct text text = text_of(&least);
    text_add_duration(&text, least_ns);
    command_usage_error(invocation,
                        "--interval: \"%s\" is not a duration from %s to 1 h, such as 500ms or 5s",
                        value, least.text);
    return false;
}
