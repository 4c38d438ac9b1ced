/* What happened to one series: a first attempt that failed, and its retries. */
#ifndef RETRYCAP_REPORT_STORY_H
#define RETRYCAP_REPORT_STORY_H

#include "event.h"
#include "figures.h"

struct cause {
    uint16_t status;
    uint8_t error;   /* enum error_type */
    uint8_t outcome; /* OUTCOME_NONE: no attempt was seen to fail */
};

struct story {
    /* `calls` is above 1 if first attempts failed side by side in one process. */
    struct figures figures;
    int64_t failed_first_attempts; /* 0 if the log begins after them */
    int64_t good_retries;
    uint64_t began_ns;
    uint64_t ended_ns;
    uint64_t step;
    double busy_ms;
    struct cause cause; /* of the last failure */
    uint32_t unused;    /* stories are sorted by their bytes, so they have no padding */
    struct event deepest;
};

enum { BRANCHES_MAX = JOB_LAYERS_MAX + LAYER_JOB - 1 };

/* One layer of a story's tree. */
struct branch {
    enum layer layer;
    const char *name; /* the layer's word, or the program behind a job layer */
    uint64_t retries;
    uint64_t attempts; /* that this layer and those outside it began */
    double factor;     /* attempts here for each one of the layer outside */
};

void story_begin(struct story *story, const struct event *event);

/* Takes the series' records in the order of their times, the first included. */
void story_add(struct story *story, const struct event *event);
void story_end(struct story *story);

/* The layers that retried, outer to inner. Returns how many. */
size_t story_branches(const struct story *story, struct branch branches[BRANCHES_MAX]);

static inline size_t story_size(const struct story *story)
{
    return offsetof(struct story, deepest) + story->deepest.size;
}

static inline uint64_t story_attempts(const struct story *story)
{
    return (uint64_t)(story->figures.calls + figures_retries(&story->figures));
}

#endif
