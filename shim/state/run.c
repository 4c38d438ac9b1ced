/* A run's state: its name, and what its processes join. */
#include "state.h"

#include "sys.h"

#include <errno.h>
#include <string.h>

enum { RUN_ID_DIGITS = 16 };

bool state_run_id(const char *path, uint64_t *id)
{
    const char *name = last_part_of(path);
    const size_t prefix = sizeof STATE_RUN_PREFIX - 1;
    if (strlen(name) != prefix + RUN_ID_DIGITS || memcmp(name, STATE_RUN_PREFIX, prefix))
        return false;
    *id = 0;
    for (const char *digit = name + prefix; *digit; digit++) {
        if (!is_digit(*digit) && (*digit < 'a' || *digit > 'f'))
            return false;
        *id = *id << 4 | (uint64_t)(is_digit(*digit) ? *digit - '0' : *digit - 'a' + 10);
    }
    return true;
}

struct state *state_open_run(const char *path, struct text *problem)
{
    uint64_t id;
    if (!state_run_id(path, &id)) {
        errno = ENOENT;
        return NULL;
    }
    struct state *run = state_hold(path, problem);
    if (run && run->run.id != id)
        run->run.id = id;
    return run;
}

void state_begin_run(struct state *run, struct state *named, const struct settings *settings,
                     const char *program)
{
    state_join(run, settings);
    if (named) {
        state_join(named, settings);
        memcpy(run->joined, settings->budget, sizeof run->joined);
    }
    struct text name = text_in(run->program, sizeof run->program);
    text_add(&name, last_part_of(program));
    run->pid = (uint32_t)syscall(SYS_getpid); /* last: a run with none is still starting */
}

bool state_run_has_asked(const struct state *run, const struct settings *settings)
{
    return same_terms(policy_terms(&settings->general), budget_asked_terms(&run->budget)) &&
           !memcmp(run->joined, settings->budget, strlen(settings->budget) + 1);
}
