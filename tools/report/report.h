/* Everything that is known about a set of logs. Records go in, in any order; the steps below sort
 * them on disk, so memory does not grow with the log and no figure is an estimate.
 *
 *     report_add()      for each record
 *     survey()          by destination, program and call: figures, stories, most findings
 *     follow_runs()     by run and time: the timeline, figures per run, starvation
 *     suggest()         settings, from all of the above
 *     replay()          by budget and time: what those settings would have done */
#ifndef RETRYCAP_REPORT_REPORT_H
#define RETRYCAP_REPORT_REPORT_H

#include "../common/say.h"
#include "sorter.h"
#include "timeline.h"

enum {
    WORST_CALLS_SHOWN = 5,
    GIVEN_UP_KEPT = 10,
    ROWS_KEPT = 1000,
    PROGRAMS_MAX = 1000,
    SNIPPET_SIZE = 2048,
};

/* One destination's or one program's figures. Only the bytes up to the name's end are stored. */
struct row {
    struct figures figures;
    struct cause cause; /* of its worst call */
    uint16_t port;
    uint8_t kind;
    char name[3 * HOST_SIZE + 1];
};

struct worst_call {
    struct story story;
    uint64_t run_began_ns;
    uint64_t run_ended_ns;
};

/* Where the log is not whole. */
struct gaps {
    uint64_t skipped_lines;
    uint64_t lost_records;
    int64_t unsummarised; /* attempts that have a record, but are in no summary */
    int64_t unrecorded;   /* retries that are in a summary, but have no record */
    int64_t headless;     /* calls whose first attempt is not in the log */
};

struct runs {
    uint64_t count;
    uint64_t succeeded; /* the rest failed, or have no exit record */
    uint64_t failed;
    struct spread attempts; /* sent, per successful run */
    struct spread retries;
    int64_t most_retries; /* sent by any one run */
};

/* What suggest() goes by. */
struct needs {
    uint64_t stacked_calls; /* that more than one layer retried */
    uint64_t retried_calls; /* these three count series */
    uint64_t calls_retried_by[LAYER_COUNT];
    uint64_t recoveries_by[LAYER_COUNT];
    uint64_t futile_recoveries;
    uint32_t deepest_recovery;
    uint64_t
        useful_per_minute; /* retries that soon led to a success, in one run's busiest minute */
};

struct prediction {
    uint64_t retries; /* in the log, sent or not */
    uint64_t refused;
    uint64_t newly_refused; /* of those that the log has as sent */
    uint64_t successes_at_risk;
    uint64_t first_attempts_refused;
    uint64_t reasons[REASON_COUNT];
};

struct report {
    bool list_all;
    uint64_t records;
    uint64_t began_ns;
    uint64_t first_retry_ns;
    uint64_t ended_ns;
    struct sorter *by_call; /* of events */
    struct sorter *by_run;

    struct figures totals;
    struct gaps gaps;
    struct needs needs;
    bool shared_budget;          /* two runs have a call's hash in common, and so its salt */
    struct sorter *destinations; /* of rows, worst first */
    struct sorter *programs;
    struct sorter *given_up; /* of stories, worst first */
    size_t worst_count;
    struct worst_call worst[WORST_CALLS_SHOWN];
    struct finding findings[FINDING_COUNT];

    struct timeline timeline;
    struct runs runs;

    char snippet[SNIPPET_SIZE];
    struct phrase replayed_path; /* the user's settings, replayed in place of the snippet; or "" */
    struct prediction prediction;
};

struct report *report_new(bool list_all);
void report_free(struct report *report);

/* Has the form that struct reader calls. */
void report_add(void *report, const struct event *event);

/* Equal for the records of one destination. Orders by port, with requests before connects. */
uint64_t destination_order(const struct event *event);
void report_add_by_run(struct report *report, const struct event *event);

void survey(struct report *report);
void follow_runs(struct report *report);
void suggest(struct report *report);

/* Changes `settings` to observe. */
void replay(struct report *report, struct settings *settings);

#endif
