#include "cast.h"

#include "hash.h"

static const struct lineage *made_up_lineage(const struct core *core, struct lineage *scratch)
{
    const struct role *role = &((const struct cast *)core)->on_stage;
    scratch->command = role->series;
    scratch->started = scratch->pid = scratch->pid_space = 0;
    scratch->depth = CAST_DEPTH;
    for (uint32_t level = 0; level < CAST_DEPTH; level++)
        scratch->ancestors[level] = (struct ancestor){
            .id = role->generations[level] * CAST_DEPTH + level + 1, .started_ns = core->born_ns};
    return scratch;
}

/* A stand-in is replaced only where the log has a job retry, so its predecessor had exited. */
static bool always_exited(const struct core *core, uint32_t pid, uint32_t pid_space,
                          uint64_t started)
{
    (void)core, (void)pid, (void)pid_space, (void)started;
    return true;
}

void cast_open(struct cast *cast)
{
    cast->core.lineage = made_up_lineage;
    cast->core.has_exited = always_exited;
}

/* The layer that retried stays, and every process below it is new. */
static void restart_job(struct cast *cast, struct role *role, const struct logged_attempt *retry)
{
    /* A layer that retries late can be inside those that have already, which renumbers them. */
    if (role->job_count && retry->job_count > role->job_count && !retry->job_layer &&
        role->innermost + 2 < CAST_DEPTH)
        role->innermost++;
    role->job_count = (uint8_t)max_u64(role->job_count, retry->job_count);
    role->process = hash_pair(role->series, ++cast->generation);
    for (size_t level = excess(role->innermost, retry->job_layer) + 1; level < CAST_DEPTH; level++)
        role->generations[level] = cast->generation;
}

struct role cast_role(struct cast *cast, const struct event *event, uint64_t series,
                      uint64_t first_process)
{
    struct role *kept = &cast->roles[(series >> 32) % ROLES_MAX];
    struct role role = {.series = series, .process = first_process, .innermost = JOB_LAYERS_MAX};
    if (event->attempt.job_count && kept->series == series)
        role = *kept;
    if (event_is_retry(event) && event->attempt.layer == LAYER_JOB) {
        restart_job(cast, &role, &event->attempt);
        *kept = role;
    }
    return role;
}

void cast_enter(struct cast *cast, const struct role *role, uint64_t now_ns)
{
    cast->on_stage = *role;
    cast->core.process = role->process;
    cast->core.born_ns = now_ns;
}
