#include "history.h"

#include "../common/fatal.h"
#include "traffic.h"

#include <string.h>

const struct trace *history_trace(const struct history *history, uint64_t instance)
{
    for (size_t i = 0; i < history->trace_count; i++)
        if (history->traces[i].instance == instance)
            return &history->traces[i];
    return NULL;
}

static void extend(struct trace *trace, const struct trace *past, const struct traffic *traffic)
{
    size_t kept = past ? min_u64(past->length, HISTORY_LENGTH - 1) : 0;
    if (kept)
        memcpy(trace->per_minute[1], past->per_minute, kept * sizeof past->per_minute[0]);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        trace->per_minute[0][counter] = (float)traffic->per_minute[counter];
    trace->length = kept + 1;
}

/* The traces of budgets that have ended are left behind. */
static void extend_traces(struct history *history, const struct snapshot *snapshot)
{
    struct trace *traces = allocated(calloc(snapshot->budget_count + 1, sizeof *traces));
    for (size_t i = 0; i < snapshot->budget_count; i++) {
        const struct budget_view *budget = &snapshot->budgets[i];
        traces[i].instance = budget->instance;
        if (snapshot->measured_ns)
            extend(&traces[i], history_trace(history, budget->instance), &budget->traffic);
    }
    free(history->traces);
    history->traces = traces;
    history->trace_count = snapshot->budget_count;
}

void history_add(struct history *history, struct snapshot *snapshot)
{
    struct snapshot **all = history->snapshots;
    if (all[0])
        snapshot_measure(snapshot, all[0]);
    extend_traces(history, snapshot);

    size_t oldest = RATE_INTERVALS - 1;
    while (oldest && !all[oldest])
        oldest--;
    if (oldest)
        snapshot_measure(snapshot, all[oldest]);
    snapshot_free(all[RATE_INTERVALS - 1]);
    for (size_t i = RATE_INTERVALS - 1; i; i--)
        all[i] = all[i - 1];
    all[0] = snapshot;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < RATE_INTERVALS; i++)
        snapshot_free(history->snapshots[i]);
    free(history->traces);
}
