/* `status --json`. docs/live.md lists the fields. */
#include "../common/json.h"
#include "status.h"

enum { STATUS_VERSION = 1 };

static void write_seconds(struct json_writer *json, const char *key, uint64_t duration_ns)
{
    json_decimal(json, key, (double)duration_ns / SECOND_NS);
}

static void write_traffic(struct json_writer *json, const struct snapshot *snapshot,
                          const struct traffic *traffic, enum counter first)
{
    json_open(json, "totals", JSON_OBJECT);
    for (enum counter counter = first; counter < COUNTER_COUNT; counter++)
        json_count(json, counter_words[counter], traffic->totals[counter]);
    json_close(json, JSON_OBJECT);
    if (!snapshot->measured_ns)
        return;
    json_open(json, "per_minute", JSON_OBJECT);
    for (enum counter counter = first; counter < COUNTER_COUNT; counter++)
        json_decimal(json, counter_words[counter], traffic->per_minute[counter]);
    json_close(json, JSON_OBJECT);
}

static void write_bucket(struct json_writer *json, uint64_t tokens_milli, struct terms terms)
{
    json_decimal(json, "tokens", (double)tokens_milli / TOKEN);
    json_decimal(json, "burst", (double)terms.burst_milli / TOKEN);
    json_decimal(json, "retries_per_minute", (double)terms.per_minute_milli / TOKEN);
}

static void write_destination(struct json_writer *json, const struct snapshot *snapshot,
                              const struct destination_view *destination)
{
    json_open(json, NULL, JSON_OBJECT);
    json_string(json, "host", destination->host);
    json_integer(json, "port", destination->port);
    json_string(json, "kind", kind_words[destination->kind]);
    json_decimal(json, "earned_tokens", (double)destination->earned_milli / TOKEN);
    json_integer(json, "in_flight", destination->in_flight);
    json_integer(json, "failures_in_a_row", destination->failures_in_a_row);
    json_boolean(json, "breaker_open", destination->breaker_open);
    if (destination->breaker_open)
        write_seconds(json, "probe_in_s", destination->probe_in_ns);
    write_traffic(json, snapshot, &destination->traffic, COUNTER_FIRST_ATTEMPTS);
    json_close(json, JSON_OBJECT);
}

static void write_run(struct json_writer *json, const struct snapshot *snapshot,
                      const struct run_view *run)
{
    json_open(json, NULL, JSON_OBJECT);
    json_string(json, "id", run->id);
    json_string(json, "program", run->program);
    json_integer(json, "pid", run->pid);
    write_seconds(json, "age_s", run->age_ns);
    json_integer(json, "max_depth", run->max_depth);
    write_traffic(json, snapshot, &run->traffic, COUNTER_FAILURES);
    json_close(json, JSON_OBJECT);
}

static void write_fleet(struct json_writer *json, const struct budget_view *budget)
{
    const struct fleet_view *fleet = &budget->fleet;
    json_open(json, "fleet", JSON_OBJECT);
    json_string(json, "state", fleet_state_word(fleet->state));
    json_boolean(json, "running", fleet->running);
    json_integer(json, "members", fleet->members);
    json_integer(json, "missing", fleet->missing);
    write_bucket(json, fleet->tokens_milli, fleet_terms(budget));
    json_decimal(json, "local_tokens", (double)fleet->local_milli / TOKEN);
    if (fleet->heard_ago_ns != NEVER)
        write_seconds(json, "heard_ago_s", fleet->heard_ago_ns);
    json_string(json, "error", fleet->error);
    if (fleet->error_ago_ns != NEVER)
        write_seconds(json, "error_ago_s", fleet->error_ago_ns);
    json_close(json, JSON_OBJECT);
}

static void write_budget(struct json_writer *json, const struct snapshot *snapshot,
                         const struct budget_view *budget)
{
    json_open(json, NULL, JSON_OBJECT);
    json_string(json, "name", budget->file.name);
    json_string(json, "scope", budget->file.is_run ? "run" : "named");
    json_string(json, "mode", mode_words[budget->mode]);
    json_boolean(json, "mode_is_set", budget->mode_is_set);
    write_seconds(json, "age_s", budget->age_ns);
    write_bucket(json, budget->tokens_milli, budget->terms);
    if (budget->has_fleet)
        write_fleet(json, budget);
    json_count(json, "open_breakers", budget->open_breakers);
    json_count(json, "lost_records", budget->lost_records);
    json_count(json, "unwatched", budget->unwatched);
    write_traffic(json, snapshot, &budget->traffic, COUNTER_FIRST_ATTEMPTS);

    json_open(json, "runs", JSON_ARRAY);
    for (size_t i = 0; i < snapshot->run_count; i++)
        if (run_draws_on(&snapshot->runs[i], budget))
            write_run(json, snapshot, &snapshot->runs[i]);
    json_close(json, JSON_ARRAY);
    json_open(json, "destinations", JSON_ARRAY);
    for (size_t i = 0; i < budget->destination_count; i++)
        write_destination(json, snapshot, &budget->destinations[i]);
    json_close(json, JSON_ARRAY);
    json_close(json, JSON_OBJECT);
}

void status_json(const struct snapshot *snapshot)
{
    struct json_writer *json = json_writer_new(stdout);
    json_integer(json, "v", STATUS_VERSION);
    write_seconds(json, "interval_s", snapshot->measured_ns);
    json_open(json, "budgets", JSON_ARRAY);
    for (size_t i = 0; i < snapshot->budget_count; i++)
        write_budget(json, snapshot, &snapshot->budgets[i]);
    json_close(json, JSON_ARRAY);
    json_open(json, "skipped", JSON_ARRAY);
    for (size_t i = 0; i < snapshot->problem_count; i++)
        json_string(json, NULL, snapshot->problems[i]);
    json_close(json, JSON_ARRAY);
    json_writer_end(json);
}
