/* `status --prometheus`: the text exposition format, one family of metrics after another. */
#include "status.h"

#include <stdio.h>

struct metric {
    const char *name;
    const char *type;
    const char *help;
};

enum { TOKENS, BURST, REFILL, OPEN_BREAKERS, LOST_RECORDS, UNWATCHED };
enum { LINKED, RUNNING, MEMBERS, MISSING, FLEET_TOKENS };
enum { BREAKER_OPEN, EARNED_TOKENS, IN_FLIGHT };

static const char *const counter_help[COUNTER_COUNT] = {
    [COUNTER_FIRST_ATTEMPTS] = "First attempts.",
    [COUNTER_FAILURES] = "Attempts that failed.",
    [COUNTER_RETRIES_SENT] = "Retries that were sent.",
    [COUNTER_REFUSED] = "Attempts that were refused.",
    [COUNTER_WOULD_REFUSE] = "Attempts that observe mode would have refused.",
};

static const struct metric budget_metrics[] = {
    [TOKENS] = {"tokens", "gauge", "Retries that the bucket holds now."},
    [BURST] = {"burst_tokens", "gauge", "Retries that the bucket holds when full."},
    [REFILL] = {"refill_tokens_per_second", "gauge", "The rate at which the bucket refills."},
    [OPEN_BREAKERS] = {"open_breakers", "gauge", "Destinations whose breaker is open."},
    [LOST_RECORDS] = {"lost_records_total", "counter", "Log records that could not be written."},
    [UNWATCHED] = {"unwatched_total", "counter", "Attempts that passed unseen."},
};

static const struct metric fleet_metrics[] = {
    [LINKED] = {"fleet_linked", "gauge", "1 while this machine leases from the fleet's bucket."},
    [RUNNING] = {"fleet_running", "gauge", "1 while the fleet process is alive."},
    [MEMBERS] = {"fleet_members", "gauge", "Machines in the fleet, missing ones included."},
    [MISSING] = {"fleet_missing_members", "gauge", "Machines that have fallen back."},
    [FLEET_TOKENS] = {"fleet_tokens", "gauge", "Retries that the fleet held when last heard."},
};

static const struct metric destination_metrics[] = {
    [BREAKER_OPEN] = {"destination_breaker_open", "gauge", "1 while the breaker is open."},
    [EARNED_TOKENS] = {"destination_earned_tokens", "gauge", "Retries that successes have earned."},
    [IN_FLIGHT] = {"destination_in_flight", "gauge", "Attempts under way."},
};

static double budget_value(const struct budget_view *budget, size_t metric)
{
    const double values[COUNT_OF(budget_metrics)] = {
        [TOKENS] = (double)budget->tokens_milli / TOKEN,
        [BURST] = (double)budget->terms.burst_milli / TOKEN,
        [REFILL] = (double)budget->terms.per_minute_milli / TOKEN / 60,
        [OPEN_BREAKERS] = (double)budget->open_breakers,
        [LOST_RECORDS] = (double)budget->lost_records,
        [UNWATCHED] = (double)budget->unwatched,
    };
    return values[metric];
}

static double fleet_value(const struct fleet_view *fleet, size_t metric)
{
    const double values[COUNT_OF(fleet_metrics)] = {
        [LINKED] = fleet->state == FLEET_LINKED,
        [RUNNING] = fleet->running,
        [MEMBERS] = fleet->members,
        [MISSING] = fleet->missing,
        [FLEET_TOKENS] = (double)fleet->tokens_milli / TOKEN,
    };
    return values[metric];
}

static double destination_value(const struct destination_view *destination, size_t metric)
{
    const double values[COUNT_OF(destination_metrics)] = {
        [BREAKER_OPEN] = destination->breaker_open,
        [EARNED_TOKENS] = (double)destination->earned_milli / TOKEN,
        [IN_FLIGHT] = destination->in_flight,
    };
    return values[metric];
}

static double budget_total(const struct budget_view *budget, size_t counter)
{
    return (double)budget->traffic.totals[counter];
}

static double destination_total(const struct destination_view *destination, size_t counter)
{
    return (double)destination->traffic.totals[counter];
}

static void begin_family(const struct metric *metric)
{
    printf("# HELP retrycap_%s %s\n", metric->name, metric->help);
    printf("# TYPE retrycap_%s %s\n", metric->name, metric->type);
}

/* A snapshot's strings hold no newline, which leaves two characters to escape. */
static void add_label(const char *name, const char *value)
{
    printf(",%s=\"", name);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            putchar('\\');
        putchar(*value);
    }
    putchar('"');
}

static void begin_sample(const struct metric *metric, const struct budget_view *budget)
{
    printf("retrycap_%s{scope=\"%s\"", metric->name, budget->file.is_run ? "run" : "named");
    add_label("budget", budget->file.name);
}

static void end_sample(double value)
{
    printf("} %.15g\n", value);
}

static void print_budgets(const struct snapshot *snapshot, const struct metric *metric,
                          double (*value)(const struct budget_view *, size_t), size_t index)
{
    begin_family(metric);
    for (size_t i = 0; i < snapshot->budget_count; i++) {
        begin_sample(metric, &snapshot->budgets[i]);
        end_sample(value(&snapshot->budgets[i], index));
    }
}

static void print_destinations(const struct snapshot *snapshot, const struct metric *metric,
                               double (*value)(const struct destination_view *, size_t),
                               size_t index)
{
    begin_family(metric);
    for (size_t i = 0; i < snapshot->budget_count; i++) {
        const struct budget_view *budget = &snapshot->budgets[i];
        for (size_t j = 0; j < budget->destination_count; j++) {
            begin_sample(metric, budget);
            add_label("destination", budget->destinations[j].name);
            add_label("kind", kind_words[budget->destinations[j].kind]);
            end_sample(value(&budget->destinations[j], index));
        }
    }
}

static void print_counters(const struct snapshot *snapshot)
{
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        char name[NAME_SIZE];
        struct metric metric = {name, "counter", counter_help[counter]};
        snprintf(name, sizeof name, "%s_total", counter_words[counter]);
        print_budgets(snapshot, &metric, budget_total, counter);
        snprintf(name, sizeof name, "destination_%s_total", counter_words[counter]);
        print_destinations(snapshot, &metric, destination_total, counter);
    }
}

/* One sample for each mode, so that a change starts no new series. */
static void print_modes(const struct snapshot *snapshot)
{
    static const struct metric metric = {"mode", "gauge", "1 for the mode that the budget is in."};
    begin_family(&metric);
    for (size_t i = 0; i < snapshot->budget_count; i++) {
        for (enum mode mode = MODE_OFF; mode <= MODE_ENFORCE; mode++) {
            begin_sample(&metric, &snapshot->budgets[i]);
            add_label("mode", mode_words[mode]);
            end_sample(mode == snapshot->budgets[i].mode);
        }
    }
}

static void print_fleets(const struct snapshot *snapshot, size_t metric)
{
    begin_family(&fleet_metrics[metric]);
    for (size_t i = 0; i < snapshot->budget_count; i++) {
        if (!snapshot->budgets[i].has_fleet)
            continue;
        begin_sample(&fleet_metrics[metric], &snapshot->budgets[i]);
        end_sample(fleet_value(&snapshot->budgets[i].fleet, metric));
    }
}

static void print_runs(const struct snapshot *snapshot)
{
    static const struct metric info = {"run_info", "gauge", "A run that draws on the budget."};
    begin_family(&info);
    for (size_t i = 0; i < snapshot->budget_count; i++) {
        for (size_t j = 0; j < snapshot->run_count; j++) {
            if (!run_draws_on(&snapshot->runs[j], &snapshot->budgets[i]))
                continue;
            begin_sample(&info, &snapshot->budgets[i]);
            add_label("run", snapshot->runs[j].id);
            add_label("program", snapshot->runs[j].program);
            end_sample(1);
        }
    }
}

void status_prometheus(const struct snapshot *snapshot)
{
    static const struct metric skipped = {"skipped_files", "gauge", "Unusable state files."};
    print_modes(snapshot);
    for (size_t i = 0; i < COUNT_OF(budget_metrics); i++)
        print_budgets(snapshot, &budget_metrics[i], budget_value, i);
    print_counters(snapshot);
    for (size_t i = 0; i < COUNT_OF(destination_metrics); i++)
        print_destinations(snapshot, &destination_metrics[i], destination_value, i);
    for (size_t i = 0; i < COUNT_OF(fleet_metrics); i++)
        print_fleets(snapshot, i);
    print_runs(snapshot);
    begin_family(&skipped);
    printf("retrycap_%s %zu\n", skipped.name, snapshot->problem_count);
}
