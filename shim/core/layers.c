/* Counts a series' retries by layer, and knows when a suppressed layer gets one through. */
#include "parts.h"

#include <string.h>

enum { RANK_SHIFT = 24, INNER_SLOTS = LAYER_JOB - 1, STREAK_BITS = 4, LAPSE_REFUSALS = 10 };

#define RETRIES_MASK ((UINT32_C(1) << RANK_SHIFT) - 1)
#define STREAK_MASK ((UINT64_C(1) << STREAK_BITS) - 1)
#define LAPSE_NS (10 * SECOND_NS)

/* A layer's place in the series: the inner layers, then job layers as they first retry. Any beyond
 * the last place share it. */
static unsigned slot_of(struct series *series, unsigned rank)
{
    if (rank < LAYER_JOB)
        return rank - 1;
    unsigned job = 0;
    for (; job < JOB_LAYERS_MAX - 1; job++) {
        uint32_t word = LOAD(series->job_retries[job]);
        if (!word || word >> RANK_SHIFT == rank)
            break;
    }
    uint32_t unused = 0;
    CAS(series->job_retries[job], &unused, rank << RANK_SHIFT);
    return INNER_SLOTS + job;
}

static unsigned rank_of(const struct series *series, unsigned slot)
{
    return slot < INNER_SLOTS ? slot + 1
                              : LOAD(series->job_retries[slot - INNER_SLOTS]) >> RANK_SHIFT;
}

static uint64_t streak_mask(unsigned slot)
{
    return STREAK_MASK << (slot * STREAK_BITS);
}

static void describe_jobs(const struct hearing *hearing)
{
    struct verdict *verdict = &hearing->attempt->verdict;
    struct layer_counts *counts = &verdict->layers;
    struct lineage scratch;
    const struct lineage *own = hearing->core->lineage(hearing->core, &scratch);
    for (size_t ancestor = ANCESTRY_MAX; ancestor-- > 0;) {
        for (size_t job = 0; job < JOB_LAYERS_MAX && counts->job_count < JOB_LAYERS_MAX; job++) {
            uint32_t word = LOAD(hearing->series->job_retries[job]);
            if (word >> RANK_SHIFT != job_rank(ancestor))
                continue;
            if (job_rank(ancestor) <= hearing->rank)
                verdict->job_layer = counts->job_count;
            struct job_layer *layer = &counts->jobs[counts->job_count++];
            layer->retries = word & RETRIES_MASK;
            if (ancestor < own->depth)
                memcpy(layer->program, own->ancestors[ancestor].program, sizeof layer->program);
        }
    }
}

void layers_count_retry(struct hearing *hearing)
{
    struct verdict *verdict = &hearing->attempt->verdict;
    struct series *series = hearing->series;
    unsigned rank = hearing->rank;
    verdict->layer = (enum layer)min_u64(rank, LAYER_JOB);
    if (!series) {
        verdict->layers.inner[verdict->layer] = verdict->depth;
        return;
    }

    unsigned slot = slot_of(series, rank);
    if (slot < INNER_SLOTS)
        ADD(series->inner_retries[slot], 1);
    else if ((LOAD(series->job_retries[slot - INNER_SLOTS]) & RETRIES_MASK) < RETRIES_MASK)
        ADD(series->job_retries[slot - INNER_SLOTS], 1);
    hearing->inside_retried_layer = rank < LOAD(series->outermost);
    if (!hearing->inside_retried_layer)
        STORE(series->outermost, (uint8_t)rank);
    for (unsigned inner = 0; inner < INNER_SLOTS + JOB_LAYERS_MAX; inner++)
        if (inner != slot && rank_of(series, inner) < rank)
            atomic_fetch_and(&series->streaks, ~streak_mask(inner));

    for (unsigned inner = 0; inner < INNER_SLOTS; inner++)
        verdict->layers.inner[inner + 1] = LOAD(series->inner_retries[inner]);
    if (LOAD(series->job_retries[0]))
        describe_jobs(hearing);
}

static uint64_t streak_in(uint64_t streaks, unsigned slot)
{
    return streaks >> (slot * STREAK_BITS) & STREAK_MASK;
}

bool layers_lapsed(const struct hearing *hearing)
{
    struct series *series = hearing->series;
    return series &&
           (streak_in(LOAD(series->streaks), slot_of(series, hearing->rank)) >= LAPSE_REFUSALS ||
            excess(hearing->now_ns, LOAD(series->quiet_ns)) >= LAPSE_NS);
}

/* A lapse stays open until an attempt has gone through it, so one that finds no token is not lost.
 */
void layers_note_verdict(const struct hearing *hearing, enum reason reason)
{
    struct series *series = hearing->series;
    if (!series || !hearing->rank)
        return;
    unsigned slot = slot_of(series, hearing->rank);
    uint64_t streaks = LOAD(series->streaks);
    if (reason == REASON_NONE) {
        atomic_fetch_and(&series->streaks, ~streak_mask(slot));
        STORE(series->quiet_ns, hearing->now_ns);
    } else if ((reason == REASON_INNER_LAYER || reason == REASON_NOT_OWNER) &&
               streak_in(streaks, slot) < LAPSE_REFUSALS) {
        CAS(series->streaks, &streaks, streaks + (UINT64_C(1) << (slot * STREAK_BITS)));
    }
}
