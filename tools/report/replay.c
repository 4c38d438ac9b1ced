/* Plays the log back in its own time. Attempts overlap, and summaries and folded records stand for
 * a stretch of time, so each record becomes a task that runs in steps. */
#include "../common/fatal.h"
#include "heap.h"
#include "rehearsal.h"

enum {
    TASKS_MAX = 2048,
    SUMMARY_STEPS = 16,
    FOLD_STEPS = 32,          /* a refusal stands for those up to the next step, */
    FOLD_SINGLE_STEPS = 1000, /* but a retry that goes stands for itself, up to this many */
};

struct task {
    uint64_t due_ns;
    uint64_t serial; /* orders tasks that are due together */
    uint64_t total;  /* attempts or healthy calls */
    uint64_t done;
    uint64_t steps;
    bool under_way;
    struct take take;
    struct event event;
};

struct replay {
    struct rehearsal rehearsal;
    bool on_budget; /* the budget has been reset for this run; a run with no attempt needs none */
    uint64_t run_began_ns;
    uint64_t now_ns;
    uint64_t serial;
    struct heap agenda;
    void *agenda_items[TASKS_MAX];
    size_t spare_count;
    struct task *spare[TASKS_MAX];
    struct task tasks[TASKS_MAX];
};

static bool due_before(const void *a, const void *b)
{
    const struct task *left = a;
    const struct task *right = b;
    return left->due_ns != right->due_ns ? left->due_ns < right->due_ns
                                         : left->serial < right->serial;
}

static uint64_t share(const struct task *task, uint64_t steps)
{
    return min_u64((task->total + steps - 1) / steps, task->total - task->done);
}

static void step_fold(struct replay *replay, struct task *task)
{
    bool refused = rehearse_begin(&replay->rehearsal, &task->take, &task->event, replay->now_ns);
    uint64_t count = refused || task->steps >= FOLD_SINGLE_STEPS ? share(task, FOLD_STEPS) : 1;
    rehearse_end(&replay->rehearsal, &task->take, &task->event, count, replay->now_ns);
    task->done += count;
}

static void step(struct replay *replay, struct task *task)
{
    struct rehearsal *rehearsal = &replay->rehearsal;
    const struct event *event = &task->event;
    if (event->type == EVENT_SUMMARY) {
        uint64_t count = share(task, SUMMARY_STEPS);
        rehearse_successes(rehearsal, event, count, replay->now_ns);
        task->done += count;
    } else if (event->attempt.amends && event->attempt.depth) {
        rehearse_take_back(rehearsal, event, replay->now_ns);
        task->done = task->total;
    } else if (task->total > 1) {
        step_fold(replay, task);
    } else if (task->under_way) {
        rehearse_end(rehearsal, &task->take, event, 1, replay->now_ns);
        task->done = 1;
    } else {
        rehearse_begin(rehearsal, &task->take, event, replay->now_ns);
        task->under_way = true;
    }
    task->steps++;
    double progress = (double)task->done / (double)task->total;
    task->due_ns = task->under_way
                       ? event->time_ns
                       : event_began_ns(event) + (uint64_t)(progress * (double)event->span_ns);
}

static void retire_first(struct replay *replay)
{
    replay->spare[replay->spare_count++] = replay->agenda.items[0];
    heap_drop_first(&replay->agenda);
}

static void step_first(struct replay *replay)
{
    struct task *task = replay->agenda.items[0];
    if (!replay->on_budget)
        rehearsal_reset(&replay->rehearsal, replay->run_began_ns);
    replay->on_budget = true;
    replay->now_ns = max_u64(replay->now_ns, task->due_ns);
    step(replay, task);
    if (task->done == task->total)
        retire_first(replay);
    else
        heap_sink_first(&replay->agenda);
}

static void run_until(struct replay *replay, uint64_t until_ns)
{
    while (replay->agenda.count && ((struct task *)replay->agenda.items[0])->due_ns <= until_ns)
        step_first(replay);
}

static int64_t attempts_in(const struct event *event)
{
    if (event->type == EVENT_SUMMARY)
        return event->summary.totals[TOTAL_FIRST_ATTEMPT_SUCCESSES];
    if (event->type == EVENT_EXIT ||
        (event->attempt.amends && !outcome_is_failure(event->attempt.outcome)))
        return 0;
    return event->attempt.count;
}

static void schedule(struct replay *replay, const struct event *event)
{
    if (attempts_in(event) <= 0)
        return;
    while (!replay->spare_count)
        step_first(replay);
    struct task *task = replay->spare[--replay->spare_count];
    task->total = (uint64_t)attempts_in(event);
    task->done = task->steps = 0;
    task->under_way = false;
    task->serial = replay->serial++;
    event_copy(&task->event, event);
    /* A success is taken back after its attempt, whose beginning it shares. */
    bool amends = event->type == EVENT_ATTEMPT && event->attempt.amends;
    uint64_t began_ns = event_began_ns(event);
    task->due_ns = amends ? event->time_ns : began_ns;
    heap_push(&replay->agenda, task);
    if (event->type == EVENT_ATTEMPT)
        run_until(replay, began_ns);
}

/* Plays one budget's records, and returns the first of the next budget's. */
static const struct event *play_budget(struct replay *replay, struct sorter *events,
                                       const struct event *event, bool shared)
{
    uint64_t run = event->run;
    replay->on_budget = false;
    replay->now_ns = replay->run_began_ns = max_u64(event_began_ns(event), 1);
    for (; event && (shared || event->run == run); event = sorter_next(events))
        schedule(replay, event);
    if (replay->on_budget)
        run_until(replay, NEVER);
    while (replay->agenda.count)
        retire_first(replay);
    return event;
}

static struct sorter *merge_runs(struct sorter *by_run)
{
    struct sorter *by_time = sorter_new(SORTER_MEMORY, KEEP_ALL);
    uint64_t serial = 0;
    for (const struct event *event = sorter_first(by_run); event; event = sorter_next(by_run))
        sorter_add(by_time, (struct sort_key){{event_began_ns(event), serial++}}, event,
                   event->size);
    return by_time;
}

void replay(struct report *report, struct settings *settings)
{
    struct replay *replay = allocated(calloc(1, sizeof *replay));
    bool shared = report->shared_budget |= settings->budget[0] != '\0';
    struct sorter *events = shared ? merge_runs(report->by_run) : report->by_run;
    rehearsal_open(&replay->rehearsal, settings, &report->prediction);
    replay->agenda = (struct heap){.items = replay->agenda_items, .before = due_before};
    while (replay->spare_count < TASKS_MAX) {
        replay->spare[replay->spare_count] = &replay->tasks[replay->spare_count];
        replay->spare_count++;
    }
    for (const struct event *event = sorter_first(events); event;)
        event = play_budget(replay, events, event, shared);
    if (shared)
        sorter_free(events);
    free(replay);
}
