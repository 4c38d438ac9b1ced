/* A copy of what the budgets in a state folder hold at one moment, for `status` and `top`. State
 * files are not trusted: here every string is printable ASCII, every enum is in range, and no two
 * destinations of a budget look alike. Taking a snapshot changes no budget and delays no member. */
#ifndef RETRYCAP_LIVE_SNAPSHOT_H
#define RETRYCAP_LIVE_SNAPSHOT_H

#include "../common/state_files.h"
#include "../fleet/link.h"

enum { ESCAPED = 3 /* bytes that one foreign byte may become */, SHORT_ID_DIGITS = 8 };

/* Calls and their fates. */
struct traffic {
    uint64_t totals[COUNTER_COUNT];
    double per_minute[COUNTER_COUNT]; /* set by snapshot_measure() */
};

struct destination_view {
    char name[ESCAPED * HOST_SIZE + sizeof "[]:65535"];
    char host[ESCAPED * HOST_SIZE];
    uint16_t port;
    enum kind kind;
    struct traffic traffic;
    uint32_t earned_milli;
    uint32_t in_flight;
    uint32_t failures_in_a_row;
    bool breaker_open;
    uint64_t probe_in_ns; /* of an open breaker */
};

/* A `retrycap run`. Its traffic has no first attempts: only budgets count those. */
struct run_view {
    char id[NAME_SIZE];
    char program[ESCAPED * PROGRAM_SIZE + 1];
    char budget[ESCAPED * NAME_SIZE + 1]; /* the named budget that it draws on; or "" */
    uint32_t pid;
    uint32_t max_depth;
    uint64_t age_ns;
    struct traffic traffic;
};

struct budget_view {
    struct state_file file;
    char title[ESCAPED * PROGRAM_SIZE + NAME_SIZE]; /* its name, or a run's short id and program */
    uint64_t instance; /* tells a budget from an earlier one of its name */
    uint64_t age_ns;
    enum mode mode;
    enum mode own_mode; /* by the newest member's settings */
    bool mode_is_set;   /* by `retrycap set` */
    bool has_fleet;
    struct fleet_view fleet;
    /* What retries draw on now: in a fleet its bucket, or this machine's share of it. */
    struct terms terms;
    uint64_t tokens_milli;
    uint64_t reserve_milli; /* kept for destinations that are not retrying */
    uint64_t next_token_ns; /* 0: there is one, or it is up to the fleet; or NEVER */
    uint64_t lost_records;
    uint64_t unwatched;
    size_t open_breakers;
    struct traffic traffic;
    size_t destination_count;
    struct destination_view *destinations;
};

struct snapshot {
    uint64_t taken_ns;
    uint64_t measured_ns; /* the time that the rates cover; 0: there are none */
    size_t budget_count, run_count, problem_count;
    struct budget_view *budgets; /* named ones, then runs that have their own */
    struct run_view *runs;
    char **problems; /* one for each file that was skipped */
};

/* Where to look. */
struct scope {
    const struct settings *settings;
    char folder[STATE_PATH_SIZE];
};

extern const char *const mode_words[MODE_ENFORCE + 1];
extern const char *const counter_words[COUNTER_COUNT];

/* NULL, with errno set, if the folder cannot be listed. A missing folder has no budgets. */
struct snapshot *snapshot_take(const struct scope *scope);
void snapshot_free(struct snapshot *snapshot);

/* Whether the rate and burst belong to a fleet, which is not so while it is still joining. */
static inline bool fleet_rules(const struct budget_view *budget)
{
    return budget->has_fleet && budget->fleet.state != FLEET_JOINING;
}

static inline struct terms fleet_terms(const struct budget_view *budget)
{
    return terms_of(budget->fleet.retries_per_minute, budget->fleet.burst);
}

/* The same budget in another snapshot; or NULL. */
const struct budget_view *snapshot_find(const struct snapshot *snapshot, uint64_t instance);

/* For qsort(): by name, then kind. */
int destination_compare(const void *left, const void *right);

/* Whether the run draws on the budget. */
bool run_draws_on(const struct run_view *run, const struct budget_view *budget);

#endif
