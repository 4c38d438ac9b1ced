#include "steer.h"

#include "lines.h"

#include <stdio.h>
#include <stdlib.h>

static void print_standing(const struct scope *scope, uint64_t instance)
{
    struct snapshot *snapshot = snapshot_take(scope);
    const struct budget_view *view = snapshot ? snapshot_find(snapshot, instance) : NULL;
    if (view)
        printf("%s: %s\n", view->title, line_terms(view).text);
    snapshot_free(snapshot);
}

static int steer_view(const struct invocation *invocation, const struct scope *scope,
                      const struct budget_view *view, steering *change)
{
    char bytes[PROBLEM_SIZE];
    struct text problem = text_in(bytes, sizeof bytes);
    struct state *state = state_open(view->file.path, &problem);
    if (!state) {
        command_error("%s", bytes);
        return EXIT_FAILURE;
    }
    int status = change(&state->budget, view, invocation, scope);
    state_close(state);
    if (status == EXIT_SUCCESS)
        print_standing(scope, view->instance);
    return status;
}

int steer(const struct invocation *invocation, const char *name, steering *change)
{
    if (name && invocation->flags[KEY_BUDGET])
        return command_usage_error(invocation, "give \"%s\" or --budget, not both", name);
    struct scope scope;
    if (!lookup_scope(&scope, invocation))
        return EXIT_USAGE;
    struct snapshot *snapshot = lookup_snapshot(&scope);
    if (!snapshot)
        return EXIT_FAILURE;

    const struct run_view *member;
    const struct budget_view *view =
        lookup_budget(&scope, snapshot, name ? name : scope.settings->budget, &member);
    int status = EXIT_USAGE;
    if (member)
        command_error("run %s has no budget of its own; name \"%s\" to change the one that it "
                      "shares",
                      member->id, member->budget);
    else if (view)
        status = steer_view(invocation, &scope, view, change);
    snapshot_free(snapshot);
    return status;
}
