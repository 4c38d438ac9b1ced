#include "snapshot.h"

#include "../cli/keys.h"
#include "../common/fatal.h"
#include "clock.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

const char *const mode_words[MODE_ENFORCE + 1] = {"off", "observe", "enforce"};

const char *const counter_words[COUNTER_COUNT] = {
    [COUNTER_FIRST_ATTEMPTS] = "calls",      [COUNTER_FAILURES] = "failures",
    [COUNTER_RETRIES_SENT] = "retries_sent", [COUNTER_REFUSED] = "retries_refused",
    [COUNTER_WOULD_REFUSE] = "would_refuse",
};

static void copy_foreign(char *to, size_t size, const char *from, size_t limit)
{
    struct text text = text_in(to, size);
    text_add_foreign(&text, from, limit);
}

static void read_counters(struct traffic *traffic, const _Atomic uint64_t *counters)
{
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        traffic->totals[counter] = LOAD(counters[counter]);
}

/* False if the entry is being replaced. */
static bool read_destination(struct destination_view *view, const struct destination *destination,
                             uint64_t window_ns, uint64_t now_ns)
{
    struct place place;
    place_load(&place, &destination->place);
    *view = (struct destination_view){.port = place.port, .kind = place.kind};
    copy_foreign(view->host, sizeof view->host, place.host, HOST_SIZE);
    struct text name = text_in(view->name, sizeof view->name);
    text_add_destination(&name, place.host, HOST_SIZE, place.port);

    read_counters(&view->traffic, destination->counters);
    int32_t in_flight = LOAD(destination->in_flight);
    view->in_flight = in_flight > 0 ? (uint32_t)in_flight : 0;
    view->earned_milli = LOAD(destination->earned_milli);
    view->failures_in_a_row = LOAD(destination->failures_in_a_row);

    /* Nobody closes a breaker that is no longer called; members ignore it after `window`. */
    uint64_t until_ns = LOAD(destination->breaker_until_ns);
    bool recent = excess(now_ns, LOAD(destination->failed_ns)) < window_ns;
    view->probe_in_ns = excess(until_ns, now_ns);
    view->breaker_open = view->probe_in_ns || (until_ns && recent);
    return place.host[0] || place.port;
}

/* Hosts that were cut to one prefix are one destination here, as a metric's labels must differ. */
static void merge_alike(struct budget_view *view)
{
    struct destination_view *all = view->destinations;
    qsort(all, view->destination_count, sizeof *all, destination_compare);
    size_t kept = 0;
    for (size_t i = 0; i < view->destination_count; i++) {
        if (!kept || destination_compare(&all[kept - 1], &all[i]) != 0) {
            all[kept++] = all[i];
            continue;
        }
        struct destination_view *same = &all[kept - 1];
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            same->traffic.totals[counter] += all[i].traffic.totals[counter];
        same->in_flight += all[i].in_flight;
        same->breaker_open |= all[i].breaker_open;
    }
    view->destination_count = kept;
}

static void read_destinations(struct budget_view *view, const struct budget *budget,
                              uint64_t window_ns, uint64_t now_ns)
{
    struct destination_view *all = allocated(malloc(DESTINATIONS_MAX * sizeof *all));
    size_t count = 0;
    for (size_t slot = 0; slot < DESTINATIONS_MAX; slot++) {
        if (!LOAD(budget->destination_keys[slot]) ||
            !read_destination(&all[count], &budget->destinations[slot], window_ns, now_ns))
            continue;
        view->traffic.totals[COUNTER_FIRST_ATTEMPTS] +=
            all[count++].traffic.totals[COUNTER_FIRST_ATTEMPTS];
    }
    view->destinations = allocated(realloc(all, (count + 1) * sizeof *all));
    view->destination_count = count;
    merge_alike(view);
    for (size_t i = 0; i < view->destination_count; i++)
        view->open_breakers += view->destinations[i].breaker_open;
}

static void read_tokens(struct budget_view *view, const struct budget *budget, uint64_t now_ns)
{
    view->has_fleet = fleet_look(budget, now_ns, &view->fleet);
    if (fleet_rules(view)) {
        bool linked = view->fleet.state == FLEET_LINKED;
        view->terms = linked ? fleet_terms(view) : view->fleet.share;
        view->tokens_milli = linked ? view->fleet.tokens_milli : view->fleet.local_milli;
    } else {
        view->terms = bucket_terms(&budget->bucket);
        view->tokens_milli = bucket_level(&budget->bucket, now_ns);
        view->reserve_milli =
            min_u64(view->tokens_milli / TOKEN * TOKEN, budget_reserve_milli(budget, now_ns));
        view->next_token_ns = bucket_wait_ns(&budget->bucket, TOKEN, now_ns);
    }
}

static void read_budget(struct budget_view *view, const struct state *state, uint64_t window_ns)
{
    const struct budget *budget = &state->budget;
    uint64_t now_ns = clock_now_ns();
    uint32_t override = LOAD(budget->mode_override);
    view->instance = state->run.id;
    view->age_ns = excess(now_ns, state->run.started_ns);
    view->own_mode = (enum mode)min_u64(LOAD(state->mode), MODE_ENFORCE);
    view->mode_is_set = override && override <= 1 + MODE_ENFORCE;
    view->mode = view->mode_is_set ? (enum mode)(override - 1) : view->own_mode;
    read_tokens(view, budget, now_ns);
    view->lost_records = LOAD(budget->lost_records);
    view->unwatched = LOAD(budget->unwatched);
    /* Before the table: a destination evicted in between is then missed, never counted twice. */
    read_counters(&view->traffic, budget->counters);
    read_destinations(view, budget, window_ns, now_ns);
}

static void read_run(struct run_view *view, const struct state_file *file,
                     const struct state *state)
{
    memcpy(view->id, file->name, sizeof view->id);
    copy_foreign(view->program, sizeof view->program, state->program, PROGRAM_SIZE);
    copy_foreign(view->budget, sizeof view->budget, state->joined, NAME_SIZE);
    view->pid = state->pid;
    view->max_depth = LOAD(state->run.max_depth);
    view->age_ns = excess(clock_now_ns(), state->run.started_ns);
    read_counters(&view->traffic, state->run.counters);
}

static void add_state(struct snapshot *snapshot, const struct scope *scope,
                      const struct state_file *file, const struct state *state)
{
    struct run_view *run = NULL;
    if (file->is_run) {
        if (!state->pid) /* still starting */
            return;
        run = &snapshot->runs[snapshot->run_count++];
        read_run(run, file, state);
        if (run->budget[0])
            return;
    }
    struct budget_view *view = &snapshot->budgets[snapshot->budget_count++];
    view->file = *file;
    if (run)
        snprintf(view->title, sizeof view->title, "%.*s %s", SHORT_ID_DIGITS, run->id,
                 run->program);
    else
        memcpy(view->title, file->name, sizeof file->name);
    read_budget(view, state, scope->settings->general.window_ns);
}

static bool has_valid_name(const struct state_file *file, struct text *problem)
{
    const struct settings *named = key_try(KEY_BUDGET, file->name);
    if (file->is_run || (named && strcmp(named->budget, file->name) == 0))
        return true;
    text_add_foreign(problem, file->path, sizeof file->path);
    text_add(problem, ": no budget can have this name");
    errno = EINVAL;
    return false;
}

static void add_file(struct snapshot *snapshot, const struct scope *scope,
                     const struct state_file *file)
{
    char bytes[(ESCAPED + 1) * STATE_PATH_SIZE];
    struct text problem = text_in(bytes, sizeof bytes);
    struct state *state = has_valid_name(file, &problem) ? state_open(file->path, &problem) : NULL;
    if (state) {
        add_state(snapshot, scope, file, state);
        state_close(state);
    } else if (errno != ENOENT) {
        snapshot->problems[snapshot->problem_count++] = allocated(strdup(bytes));
    }
}

struct snapshot *snapshot_take(const struct scope *scope)
{
    struct state_file *files = NULL;
    int listed = state_files_list(scope->folder, &files);
    if (listed < 0 && errno != ENOENT)
        return NULL;
    size_t count = listed < 0 ? 0 : (size_t)listed;
    struct snapshot *snapshot = allocated(calloc(1, sizeof *snapshot));
    snapshot->budgets = allocated(calloc(count + 1, sizeof *snapshot->budgets));
    snapshot->runs = allocated(calloc(count + 1, sizeof *snapshot->runs));
    snapshot->problems = allocated(calloc(count + 1, sizeof *snapshot->problems));
    clock_leave_namespace();
    snapshot->taken_ns = clock_now_ns();
    for (size_t i = 0; i < count; i++)
        add_file(snapshot, scope, &files[i]);
    free(files);
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    for (size_t i = 0; i < snapshot->budget_count; i++)
        free(snapshot->budgets[i].destinations);
    for (size_t i = 0; i < snapshot->problem_count; i++)
        free(snapshot->problems[i]);
    free(snapshot->budgets);
    free(snapshot->runs);
    free((void *)snapshot->problems);
    free(snapshot);
}

int destination_compare(const void *left, const void *right)
{
    const struct destination_view *a = left, *b = right;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : (int)a->kind - (int)b->kind;
}

const struct budget_view *snapshot_find(const struct snapshot *snapshot, uint64_t instance)
{
    for (size_t i = 0; i < snapshot->budget_count; i++)
        if (snapshot->budgets[i].instance == instance)
            return &snapshot->budgets[i];
    return NULL;
}

bool run_draws_on(const struct run_view *run, const struct budget_view *budget)
{
    return strcmp(budget->file.is_run ? run->id : run->budget, budget->file.name) == 0;
}
