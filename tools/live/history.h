/* What `top` remembers: the last few snapshots, for steady rates, and each budget's recent past. */
#ifndef RETRYCAP_LIVE_HISTORY_H
#define RETRYCAP_LIVE_HISTORY_H

#include "snapshot.h"

enum { HISTORY_LENGTH = 240, RATE_INTERVALS = 5 };

/* A budget's rates in each interval, the newest first. */
struct trace {
    uint64_t instance;
    size_t length;
    float per_minute[HISTORY_LENGTH][COUNTER_COUNT];
};

/* Starts as zeros. */
struct history {
    struct snapshot *snapshots[RATE_INTERVALS]; /* the newest first; NULL where there is none yet */
    struct trace *traces;
    size_t trace_count;
};

/* Takes over the snapshot, and gives it rates that cover up to RATE_INTERVALS intervals. */
void history_add(struct history *history, struct snapshot *snapshot);

/* Never NULL for a budget of the newest snapshot. */
const struct trace *history_trace(const struct history *history, uint64_t instance);

void history_free(struct history *history);

#endif
