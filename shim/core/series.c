/* A series is one process's attempts at a failing call. Keeping them apart is what stops parallel
 * workers from counting as retries of one another. */
#include "parts.h"

static struct table series_table(struct core *core)
{
    return TABLE(core->budget->series_keys, core->budget->series);
}

struct series *series_of(struct core *core, const struct attempt *attempt)
{
    return table_find(series_table(core), hash_pair(attempt->call, core->process));
}

struct series *series_claim(struct core *core, const struct attempt *attempt, uint64_t now_ns)
{
    return table_claim(series_table(core), hash_pair(attempt->call, core->process), now_ns);
}

bool series_is_live(const struct series *series, const struct call *call,
                    const struct policy *policy, uint64_t now_ns)
{
    uint64_t failed_ns = LOAD(series->failed_ns);
    return failed_ns > LOAD(call->ended_ns) && excess(now_ns, failed_ns) < policy->window_ns;
}

void series_restart(struct core *core, struct series *series, const struct attempt *attempt)
{
    STORE(series->id, 1 + (uint32_t)random_below(core->budget, UINT32_MAX));
    STORE(series->step, (uint32_t)attempt->step);
    STORE(series->usage.repeats, attempt->verdict.depth);
    STORE(series->streaks, 0);
    STORE(series->refusals, 0);
    STORE(series->maybe_applied, 0);
    STORE(series->outermost, 0);
    STORE(series->sent, 0);
    for (size_t i = 0; i < COUNT_OF(series->told); i++)
        STORE(series->told[i], 0);
    for (size_t i = 0; i < COUNT_OF(series->inner_retries); i++)
        STORE(series->inner_retries[i], 0);
    for (size_t i = 0; i < COUNT_OF(series->job_retries); i++)
        STORE(series->job_retries[i], 0);
}
