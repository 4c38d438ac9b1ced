/* Job retries: a process takes over the series of an earlier one with the same program and
 * arguments. The nearest ancestor that they share is the layer that retried. */
#include "parts.h"

enum { CLAIM_TRIES = 4 };

static struct table process_table(struct budget *budget)
{
    return TABLE(budget->process_keys, budget->processes);
}

static uint32_t kin_of(uint64_t call, const struct lineage *lineage)
{
    return (uint32_t)hash_pair(call, lineage->command) | 1;
}

void job_enrol(struct core *core, struct series *series, uint64_t call, uint64_t now_ns)
{
    struct lineage scratch;
    const struct lineage *own = core->lineage(core, &scratch);
    struct ancestry *ancestry = table_claim(process_table(core->budget), core->process, now_ns);
    if (!LOAD(ancestry->depth)) {
        STORE(ancestry->started, own->started);
        STORE(ancestry->pid, own->pid);
        STORE(ancestry->pid_space, own->pid_space);
        for (size_t i = 0; i < own->depth; i++)
            STORE(ancestry->ids[i], own->ancestors[i].id);
        STORE(ancestry->depth, own->depth);
    }
    STORE(series->kin, kin_of(call, own));
    STORE(series->process, core->process);
}

/* How many of this process's ancestors, from the root, reach down to the nearest that is shared. */
static size_t shared_depth(const struct lineage *own, const struct ancestry *other)
{
    size_t other_depth = min_u64(LOAD(other->depth), ANCESTRY_MAX);
    for (size_t depth = own->depth; depth > 0; depth--)
        for (size_t i = 0; i < other_depth; i++)
            if (LOAD(other->ids[i]) == own->ancestors[depth - 1].id)
                return depth;
    return 0;
}

/* The shared depth, if it is more than `to_beat` and this process is a retry of the series. */
static size_t succession_depth(const struct core *core, const struct lineage *own,
                               const struct series *series, size_t to_beat)
{
    uint64_t seen_ns = LOAD(series->usage.seen_ns);
    uint64_t process = LOAD(series->process);
    const struct ancestry *other =
        process ? table_find(process_table(core->budget), process) : NULL;
    if (!other || core->born_ns < seen_ns)
        return 0;
    size_t depth = shared_depth(own, other);
    if (depth <= to_beat)
        return 0;
    /* A branch that began before the failure was not started because of it, as under make -j. */
    if (depth < own->depth && own->ancestors[depth].started_ns < seen_ns)
        return 0;
    return core->has_exited(core, LOAD(other->pid), LOAD(other->pid_space), LOAD(other->started))
               ? depth
               : 0;
}

static struct series *nearest_predecessor(const struct hearing *hearing, const struct lineage *own,
                                          size_t *depth)
{
    struct budget *budget = hearing->core->budget;
    uint32_t kin = kin_of(hearing->attempt->call, own);
    struct series *nearest = NULL;
    *depth = 0;
    for (size_t slot = 0; slot < SERIES_MAX; slot++) {
        struct series *series = &budget->series[slot];
        if (!LOAD(budget->series_keys[slot]) || LOAD(series->kin) != kin ||
            !series_is_live(series, hearing->call, hearing->policy, hearing->now_ns))
            continue;
        size_t found = succession_depth(hearing->core, own, series, *depth);
        if (found) {
            nearest = series;
            *depth = found;
        }
    }
    return nearest;
}

static struct series *take_predecessor(struct hearing *hearing)
{
    struct lineage scratch;
    const struct lineage *own = hearing->core->lineage(hearing->core, &scratch);
    for (int tries = 0; tries < CLAIM_TRIES; tries++) {
        size_t depth;
        struct series *series = nearest_predecessor(hearing, own, &depth);
        if (!series)
            break;
        if (SWAP(series->process, 0)) {
            hearing->rank = job_rank(depth - 1);
            return series;
        }
    }
    return NULL;
}

bool job_inherit(struct hearing *hearing)
{
    struct series *old = take_predecessor(hearing);
    if (!old)
        return false;
    struct series moved;
    shared_copy(&moved, old, sizeof moved);
    shared_clear(old, sizeof *old);
    STORE(moved.usage.seen_ns, hearing->now_ns);
    hearing->series = series_claim(hearing->core, hearing->attempt, hearing->now_ns);
    shared_copy(hearing->series, &moved, sizeof moved);
    job_enrol(hearing->core, hearing->series, hearing->attempt->call, hearing->now_ns);
    return true;
}
