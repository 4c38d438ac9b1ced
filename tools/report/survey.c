/* Walks the records by destination, then program, then series, and adds up at each level. */
#include "../common/fatal.h"
#include "lockstep.h"
#include "report.h"

#include <search.h>

/* The shim's name for the totals of destinations that it had no room for. Their failures have
 * records under their own names. It has port 0, so it comes before them. */
#define OTHER "(other)"

/* A row while it is being added up. */
struct group {
    struct row row;
    struct histogram depths;
    uint64_t worst_attempts;
    int request_port; /* of a program: the last port on which it made requests; or -1 */
};

struct survey {
    struct report *report;
    const struct event *event; /* the next one; NULL at the end */
    struct event last;         /* one of the same destination, program and series as that before */
    struct sorter *worst;
    struct sorter *pauses;
    int64_t other_failures; /* in OTHER's summaries, and not yet matched with records */
    int64_t other_retries;
    struct group all;
    struct group destination;
    void *program_tree;
    size_t program_count;
    struct group *programs[PROGRAMS_MAX + 1];
};

/* One program's dealings with one destination, as its records and its summaries each have them. */
struct account {
    struct figures recorded;
    int64_t failed_first_attempts;
    int64_t totals[TOTAL_COUNT];
};

static bool same_text(const struct survey *survey, enum event_text text)
{
    return !strcmp(event_text(survey->event, text), event_text(&survey->last, text));
}

static bool same_destination(const struct survey *survey)
{
    return survey->event && survey->event->port == survey->last.port &&
           survey->event->kind == survey->last.kind && same_text(survey, TEXT_HOST);
}

static bool same_account(const struct survey *survey)
{
    return same_destination(survey) && same_text(survey, TEXT_PROGRAM);
}

static bool same_call(const struct survey *survey)
{
    return same_account(survey) && survey->event->type == EVENT_ATTEMPT &&
           survey->event->attempt.call == survey->last.attempt.call;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static struct group *program_named(struct survey *survey, const char *name)
{
    char **found = tfind(name, &survey->program_tree, compare_names);
    if (!found && survey->program_count >= PROGRAMS_MAX) {
        name = OTHER;
        found = tfind(name, &survey->program_tree, compare_names);
    }
    if (found)
        return (struct group *)(*found - offsetof(struct group, row.name));
    struct group *program = allocated(calloc(1, sizeof *program));
    memcpy(program->row.name, name, strlen(name) + 1);
    program->request_port = -1;
    allocated(tsearch(program->row.name, &survey->program_tree, compare_names));
    return survey->programs[survey->program_count++] = program;
}

/* Every layer that has retried has a part in it: without the others' tries the last would have come
 * sooner, or not at all. */
static void note_recovery(struct needs *needs, const struct story *story,
                          const struct logged_attempt *retry)
{
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        needs->recoveries_by[layer] += story->figures.layer_retries[layer] > 0;
    needs->futile_recoveries += retry->futile;
    needs->deepest_recovery = (uint32_t)max_u64(needs->deepest_recovery, retry->depth);
}

static void note_layers(struct needs *needs, const struct story *story)
{
    struct branch branches[BRANCHES_MAX];
    needs->stacked_calls += story_branches(story, branches) > 1;
    needs->retried_calls++;
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        needs->calls_retried_by[layer] += story->figures.layer_retries[layer] > 0;
}

static void read_story(struct survey *survey, struct story *story)
{
    struct report *report = survey->report;
    struct habits habits = {0};
    uint64_t destination = destination_order(survey->event);
    event_copy(&survey->last, survey->event);
    story_begin(story, survey->event);
    do {
        const struct event *event = survey->event;
        story_add(story, event);
        lockstep_add(survey->pauses, destination, event, habits_add(&habits, event));
        if (event_is_retry(event) && outcome_is_good(event->attempt.outcome))
            note_recovery(&report->needs, story, &event->attempt);
        survey->event = sorter_next(report->by_call);
        if (!same_call(survey))
            break;
        report->shared_budget |= survey->event->run != survey->last.run;
    } while (survey->event->attempt.series == survey->last.attempt.series);
    story_end(story);
    habits_end(&habits, story, report->findings);
}

static void rank_story(struct survey *survey, struct group *program, const struct story *story)
{
    bool retried = figures_retries(&story->figures) > 0;
    struct group *groups[] = {&survey->all, &survey->destination, program};
    for (size_t index = 0; index < COUNT_OF(groups); index++) {
        if (retried)
            histogram_add(&groups[index]->depths, story->deepest.attempt.depth);
        if (story->cause.outcome && story_attempts(story) > groups[index]->worst_attempts) {
            groups[index]->worst_attempts = story_attempts(story);
            groups[index]->row.cause = story->cause;
        }
    }
    struct sort_key rank = {{descending((uint64_t)figures_retries(&story->figures)),
                             descending((uint64_t)story->figures.calls),
                             descending(story->ended_ns - story->began_ns), story->began_ns}};
    if (story->figures.given_up)
        sorter_add(survey->report->given_up, rank, story, story_size(story));
    if (retried) {
        sorter_add(survey->worst, rank, story, story_size(story));
        note_layers(&survey->report->needs, story);
    }
}

static void add_call(struct survey *survey, struct group *program, struct account *account)
{
    struct figures figures = {0};
    int64_t first_attempts = 0;
    do {
        struct story story;
        read_story(survey, &story);
        figures_add(&figures, &story.figures);
        first_attempts += story.failed_first_attempts;
        if (story.figures.calls)
            rank_story(survey, program, &story);
    } while (same_call(survey));

    /* A retry that fails after another thread's success goes on under a new series id. */
    if (first_attempts) {
        figures.calls = first_attempts;
        figures.recovered = figures.recovered < first_attempts ? figures.recovered : first_attempts;
        figures.given_up = first_attempts - figures.recovered;
    }
    figures_add(&account->recorded, &figures);
    account->failed_first_attempts += first_attempts;
}

static void add_summary(struct survey *survey, const struct group *program, struct account *account)
{
    struct event *summary = &survey->last;
    int64_t *totals = summary->summary.totals;
    event_copy(summary, survey->event);
    /* These connections carried requests, which are the calls. */
    if (summary->kind == KIND_CONNECT && program->request_port == summary->port) {
        totals[TOTAL_CALLS] -= totals[TOTAL_FIRST_ATTEMPT_SUCCESSES];
        totals[TOTAL_FIRST_ATTEMPT_SUCCESSES] = 0;
    }
    for (size_t total = 0; total < TOTAL_COUNT; total++)
        account->totals[total] += totals[total];
    report_add_by_run(survey->report, summary);
    survey->event = sorter_next(survey->report->by_call);
}

static int64_t surplus(int64_t a, int64_t b)
{
    return a > b ? a - b : 0;
}

/* What is left of `wanted` after taking it from the pool. */
static int64_t draw(int64_t *pool, int64_t wanted)
{
    int64_t left = surplus(wanted, *pool);
    *pool = surplus(*pool, wanted);
    return left;
}

/* Summaries give the calls. Where they are missing, each recorded failure still is one. */
static struct figures settle_account(struct survey *survey, const struct account *account)
{
    struct gaps *gaps = &survey->report->gaps;
    const int64_t *totals = account->totals;
    struct figures figures = account->recorded;
    int64_t failures = surplus(totals[TOTAL_CALLS], totals[TOTAL_FIRST_ATTEMPT_SUCCESSES]);
    int64_t retries = totals[TOTAL_RETRIES_SENT] + totals[TOTAL_RETRIES_REFUSED];
    if (!strcmp(survey->destination.row.name, OTHER)) {
        survey->other_failures += failures;
        survey->other_retries += retries;
        failures = retries = 0;
    }
    gaps->unsummarised +=
        draw(&survey->other_failures, surplus(account->failed_first_attempts, failures)) +
        draw(&survey->other_retries, surplus(figures_retries(&figures), retries));
    gaps->unrecorded += surplus(retries, figures_retries(&figures));
    gaps->headless += figures.calls - account->failed_first_attempts;
    figures.first_attempt_successes = surplus(totals[TOTAL_FIRST_ATTEMPT_SUCCESSES], 0);
    figures.calls += figures.first_attempt_successes + surplus(failures, figures.calls);
    return figures;
}

static void add_account(struct survey *survey)
{
    struct group *program = program_named(survey, event_text(survey->event, TEXT_PROGRAM));
    struct account account = {0};
    if (survey->event->kind == KIND_REQUEST)
        program->request_port = survey->event->port;
    do {
        if (survey->event->type == EVENT_SUMMARY)
            add_summary(survey, program, &account);
        else
            add_call(survey, program, &account);
    } while (same_account(survey));

    struct figures figures = settle_account(survey, &account);
    figures_add(&survey->all.row.figures, &figures);
    figures_add(&survey->destination.row.figures, &figures);
    figures_add(&program->row.figures, &figures);
}

static void rank_row(struct sorter *rows, struct group *group)
{
    struct row *row = &group->row;
    struct figures *figures = &row->figures;
    if (!figures->calls)
        return;
    figures->depth = histogram_spread(&group->depths);
    struct sort_key rank = {{descending((uint64_t)figures_retries(figures)),
                             descending((uint64_t)figures->given_up),
                             descending((uint64_t)figures->calls), row->port}};
    sorter_add(rows, rank, row, offsetof(struct row, name) + strlen(row->name) + 1);
}

static void add_destination(struct survey *survey)
{
    struct group *group = &survey->destination;
    const char *host = event_text(survey->event, TEXT_HOST);
    histogram_clear(&group->depths);
    group->worst_attempts = 0;
    group->row = (struct row){.port = survey->event->port, .kind = survey->event->kind};
    memcpy(group->row.name, host, strlen(host));
    do
        add_account(survey);
    while (same_destination(survey));
    rank_row(survey->report->destinations, group);
}

void survey(struct report *report)
{
    struct survey *survey = allocated(calloc(1, sizeof *survey));
    survey->report = report;
    survey->worst = sorter_new(SORTER_MEMORY, WORST_CALLS_SHOWN);
    survey->pauses = sorter_new(SORTER_MEMORY, KEEP_ALL);
    for (survey->event = sorter_first(report->by_call); survey->event;)
        add_destination(survey);

    report->totals = survey->all.row.figures;
    report->totals.calls += survey->other_failures;
    report->totals.depth = histogram_spread(&survey->all.depths);
    for (size_t index = 0; index < survey->program_count; index++) {
        rank_row(report->programs, survey->programs[index]);
        tdelete(survey->programs[index]->row.name, &survey->program_tree, compare_names);
        free(survey->programs[index]);
    }
    for (const struct story *story = sorter_first(survey->worst); story;
         story = sorter_next(survey->worst))
        memcpy(&report->worst[report->worst_count++].story, story, story_size(story));
    lockstep_find(survey->pauses, &report->findings[FINDING_LOCKSTEP]);
    sorter_free(survey->pauses);
    sorter_free(survey->worst);
    free(survey);
}
