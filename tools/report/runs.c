/* Walks each run's records in the order in which they began. */
#include "report.h"

/* A success after more retries than this is no reason for a larger budget. */
enum { USEFUL_DEPTH_MAX = 5 };

struct run_account {
    uint64_t id;
    uint64_t began_ns;
    uint64_t ended_ns;
    int64_t calls;
    int64_t retries_sent;
    uint64_t lost_records;
    enum { RUN_UNFINISHED, RUN_SUCCEEDED, RUN_FAILED } end;
    uint64_t minute_began_ns;
    uint64_t useful_retries; /* since then */
    struct event spender;    /* the deepest retry that the bucket has paid for */
};

/* Starved: the budget refused a call's very first retry, after paying for another call's. */
static void watch_budget(struct report *report, struct run_account *run, const struct event *event)
{
    const struct logged_attempt *retry = &event->attempt;
    const struct logged_attempt *spender = &run->spender.attempt;
    if (retry->payer == PAYER_BUCKET && retry->decision == DECISION_SENT &&
        retry->depth > spender->depth)
        event_copy(&run->spender, event);
    if (retry->reason != REASON_BUDGET || retry->depth != 1 || !spender->depth ||
        spender->call == retry->call)
        return;
    struct finding *finding = &report->findings[FINDING_STARVED];
    if (!finding->retries || spender->depth > finding->culprit.attempt.depth) {
        event_copy(&finding->example, event);
        event_copy(&finding->culprit, &run->spender);
    }
    finding->retries++;
    finding->cases++;
}

static void add_retry(struct report *report, struct run_account *run, const struct event *event)
{
    const struct logged_attempt *retry = &event->attempt;
    run->retries_sent += event_was_sent(event) ? retry->count : 0;
    watch_budget(report, run, event);
    if (!outcome_is_good(retry->outcome) || retry->depth > USEFUL_DEPTH_MAX ||
        retry->payer == PAYER_EARNED)
        return;
    if (excess(event->time_ns, run->minute_began_ns) >= MINUTE_NS) {
        run->minute_began_ns = event->time_ns;
        run->useful_retries = 0;
    }
    run->useful_retries += (uint64_t)retry->depth * retry->count;
    report->needs.useful_per_minute = max_u64(report->needs.useful_per_minute, run->useful_retries);
}

static void add_event(struct report *report, struct run_account *run, const struct event *event)
{
    run->ended_ns = max_u64(run->ended_ns, event->time_ns);
    timeline_add(&report->timeline, event);
    if (event->type == EVENT_EXIT) {
        run->end = event->exit_status ? RUN_FAILED : RUN_SUCCEEDED;
    } else if (event->type == EVENT_SUMMARY) {
        run->calls += event->summary.totals[TOTAL_CALLS];
        run->lost_records = max_u64(run->lost_records, event->summary.lost_records);
    } else if (event_is_retry(event)) {
        add_retry(report, run, event);
    }
}

static void end_run(struct report *report, const struct run_account *run)
{
    report->runs.count++;
    report->runs.succeeded += run->end == RUN_SUCCEEDED;
    report->runs.failed += run->end == RUN_FAILED;
    if (run->retries_sent > report->runs.most_retries)
        report->runs.most_retries = run->retries_sent;
    /* The count of lost records belongs to the budget. */
    uint64_t *lost = &report->gaps.lost_records;
    *lost = report->shared_budget ? max_u64(*lost, run->lost_records) : *lost + run->lost_records;
    for (size_t index = 0; index < report->worst_count; index++) {
        struct worst_call *worst = &report->worst[index];
        if (worst->story.deepest.run == run->id) {
            worst->run_began_ns = run->began_ns;
            worst->run_ended_ns = run->ended_ns;
        }
    }
}

void follow_runs(struct report *report)
{
    struct histogram attempts = {0};
    struct histogram retries = {0};
    timeline_open(&report->timeline, report->began_ns, report->first_retry_ns, report->ended_ns);
    for (const struct event *event = sorter_first(report->by_run); event;) {
        struct run_account run = {.id = event->run, .began_ns = event_began_ns(event)};
        for (; event && event->run == run.id; event = sorter_next(report->by_run))
            add_event(report, &run, event);
        end_run(report, &run);
        if (run.end == RUN_SUCCEEDED) {
            histogram_add(&attempts,
                          (uint64_t)((run.calls > 0 ? run.calls : 0) + run.retries_sent));
            histogram_add(&retries, (uint64_t)run.retries_sent);
        }
    }
    report->runs.attempts = histogram_spread(&attempts);
    report->runs.retries = histogram_spread(&retries);
    timeline_find_rise(&report->timeline, &report->findings[FINDING_RISING]);
}
