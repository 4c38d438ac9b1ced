/* The report for programs: --json. */
#include "../common/json.h"
#include "document.h"

#include <inttypes.h>

static void write_spread(struct json_writer *json, const char *key, const struct spread *spread)
{
    json_open(json, key, JSON_OBJECT);
    json_decimal(json, "mean", spread->mean);
    json_count(json, "p50", spread->p50);
    json_count(json, "p95", spread->p95);
    json_count(json, "max", spread->max);
    json_close(json, JSON_OBJECT);
}

static void write_figures(struct json_writer *json, const struct figures *figures)
{
    json_integer(json, "calls", figures->calls);
    json_integer(json, "first_attempt_successes", figures->first_attempt_successes);
    json_integer(json, "eventual_successes", figures_successes(figures));
    json_integer(json, "given_up", figures->given_up);
    json_integer(json, "retries_sent", figures->retries_sent);
    json_integer(json, "retries_refused", figures->retries_refused);
    json_integer(json, "would_refuse", figures->would_refuse);
    json_decimal(json, "amplification", amplification(figures, figures->retries_sent));
    json_count(json, "p50_depth", figures->depth.p50);
    json_count(json, "p95_depth", figures->depth.p95);
    json_count(json, "max_depth", figures->depth.max);
    json_decimal(json, "failed_ms", figures->failed_ms);
    json_decimal(json, "waiting_ms", figures->waiting_ms);
    json_decimal(json, "held_ms", figures->held_ms);
    json_open(json, "retries_by_layer", JSON_OBJECT);
    for (size_t layer = LAYER_TRANSPORT; layer < LAYER_COUNT; layer++)
        json_integer(json, layer_words[layer], figures->layer_retries[layer]);
    json_close(json, JSON_OBJECT);
}

static void write_place(struct json_writer *json, const char *host, uint16_t port, enum kind kind)
{
    json_string(json, "host", host);
    json_integer(json, "port", port);
    json_string(json, "kind", kind_words[kind]);
}

static void write_rows(struct json_writer *json, const struct report *report, struct sorter *rows)
{
    bool programs = rows == report->programs;
    uint64_t listed = 0;
    json_open(json, programs ? "programs" : "destinations", JSON_ARRAY);
    for (const struct row *row = sorter_first(rows); row; row = sorter_next(rows), listed++) {
        json_open(json, NULL, JSON_OBJECT);
        if (programs)
            json_string(json, "program", row->name);
        else
            write_place(json, row->name, row->port, row->kind);
        if (row->cause.outcome)
            json_string(json, "cause", say_cause(row->cause).text);
        write_figures(json, &row->figures);
        json_close(json, JSON_OBJECT);
    }
    json_close(json, JSON_ARRAY);
    if (!programs)
        json_count(json, "destinations_not_listed", sorter_count(rows) - listed);
}

static void write_story(struct json_writer *json, const struct story *story)
{
    const struct event *event = &story->deepest;
    struct branch branches[BRANCHES_MAX];
    size_t count = story_branches(story, branches);
    json_string(json, "call", say("%016" PRIx64, event->attempt.call).text);
    json_string(json, "run", say("%016" PRIx64, event->run).text);
    json_string(json, "program", event_text(event, TEXT_PROGRAM));
    write_place(json, event_text(event, TEXT_HOST), event->port, event->kind);
    json_string(json, "method", event_text(event, TEXT_METHOD));
    json_string(json, "path", event_text(event, TEXT_PATH));
    json_string(json, "cause", say_cause(story->cause).text);
    json_string(json, "began", say_time(story->began_ns, TIME_RFC_3339).text);
    json_string(json, "ended", say_time(story->ended_ns, TIME_RFC_3339).text);
    json_count(json, "step", story->step);
    json_count(json, "depth", event->attempt.depth);
    json_integer(json, "given_up", story->figures.given_up);
    json_integer(json, "retries_sent", story->figures.retries_sent);
    json_integer(json, "retries_refused", story->figures.retries_refused);
    json_string(json, "tree", say_layers(story).text);
    json_open(json, "layers", JSON_ARRAY);
    for (const struct branch *branch = branches; branch < branches + count; branch++) {
        json_open(json, NULL, JSON_OBJECT);
        json_string(json, "layer", layer_words[branch->layer]);
        json_string(json, "name", branch->name);
        json_count(json, "retries", branch->retries);
        json_count(json, "attempts", branch->attempts);
        json_close(json, JSON_OBJECT);
    }
    json_close(json, JSON_ARRAY);
}

static void write_calls(struct json_writer *json, const struct report *report)
{
    json_open(json, "worst_calls", JSON_ARRAY);
    for (size_t index = 0; index < report->worst_count; index++) {
        const struct worst_call *worst = &report->worst[index];
        json_open(json, NULL, JSON_OBJECT);
        write_story(json, &worst->story);
        json_decimal(json, "into_run_ms",
                     milliseconds(excess(worst->story.began_ns, worst->run_began_ns)));
        json_decimal(json, "run_ms", milliseconds(worst->run_ended_ns - worst->run_began_ns));
        json_close(json, JSON_OBJECT);
    }
    json_close(json, JSON_ARRAY);

    uint64_t listed = 0;
    json_open(json, "given_up", JSON_ARRAY);
    for (const struct story *story = sorter_first(report->given_up); story;
         story = sorter_next(report->given_up)) {
        json_open(json, NULL, JSON_OBJECT);
        write_story(json, story);
        json_close(json, JSON_OBJECT);
        listed += story->figures.given_up;
    }
    json_close(json, JSON_ARRAY);
    json_count(json, "given_up_not_listed", excess(report->totals.given_up, listed));
}

static void write_runs(struct json_writer *json, const struct runs *runs)
{
    json_open(json, "runs", JSON_OBJECT);
    json_count(json, "count", runs->count);
    json_count(json, "succeeded", runs->succeeded);
    json_count(json, "failed", runs->failed);
    json_integer(json, "most_retries", runs->most_retries);
    if (runs->succeeded) {
        write_spread(json, "attempts_per_successful_run", &runs->attempts);
        write_spread(json, "retries_per_successful_run", &runs->retries);
    }
    json_close(json, JSON_OBJECT);
}

static void write_findings(struct json_writer *json, const struct finding *findings)
{
    json_open(json, "findings", JSON_ARRAY);
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        if (!findings[kind].retries)
            continue;
        json_open(json, NULL, JSON_OBJECT);
        json_string(json, "id", finding_words[kind].id);
        json_string(json, "title", finding_words[kind].title);
        json_count(json, "retries", findings[kind].retries);
        json_string(json, "evidence", finding_words[kind].evidence(&findings[kind]).text);
        json_close(json, JSON_OBJECT);
    }
    json_close(json, JSON_ARRAY);
}

static void write_prediction(struct json_writer *json, const struct report *report)
{
    const struct prediction *prediction = &report->prediction;
    json_open(json, "replay", JSON_OBJECT);
    json_string(json, "settings",
                *report->replayed_path.text ? report->replayed_path.text : "suggested");
    json_boolean(json, "shared_budget", report->shared_budget);
    json_count(json, "retries", prediction->retries);
    json_count(json, "refused", prediction->refused);
    json_count(json, "newly_refused", prediction->newly_refused);
    json_count(json, "first_attempts_refused", prediction->first_attempts_refused);
    json_count(json, "successes_at_risk", prediction->successes_at_risk);
    json_open(json, "reasons", JSON_OBJECT);
    for (size_t reason = 0; reason < REASON_COUNT; reason++)
        if (prediction->reasons[reason])
            json_count(json, reason_words[reason], prediction->reasons[reason]);
    json_close(json, JSON_OBJECT);
    json_close(json, JSON_OBJECT);
}

static void write_timeline(struct json_writer *json, const struct timeline *timeline)
{
    json_open(json, "timeline", JSON_OBJECT);
    json_decimal(json, "bin_ms", milliseconds(timeline->bins.width_ns));
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        json_open(json, lane_words[lane], JSON_ARRAY);
        for (size_t bin = 0; bin < timeline->bins.count; bin++)
            json_decimal(json, NULL, timeline->lanes[lane][bin]);
        json_close(json, JSON_ARRAY);
    }
    json_close(json, JSON_OBJECT);
}

static void write_sentence(void *json, const char *sentence)
{
    json_string(json, NULL, sentence);
}

void write_json(FILE *out, const struct report *report)
{
    struct json_writer *json = json_writer_new(out);
    struct summary summary;
    explain_verdict(report, &summary);
    json_string(json, "severity", severity_words[summary.severity]);
    json_string(json, "verdict", summary.headline.text);
    json_string(json, "detail", summary.detail.text);
    json_string(json, "began", say_time(report->began_ns, TIME_RFC_3339).text);
    json_string(json, "ended", say_time(report->ended_ns, TIME_RFC_3339).text);
    json_open(json, "gaps", JSON_ARRAY);
    explain_gaps(report, write_sentence, json);
    json_close(json, JSON_ARRAY);
    json_open(json, "totals", JSON_OBJECT);
    write_figures(json, &report->totals);
    json_close(json, JSON_OBJECT);
    write_runs(json, &report->runs);
    write_findings(json, report->findings);
    json_string(json, "suggested_settings", report->snippet);
    write_prediction(json, report);
    write_rows(json, report, report->destinations);
    write_rows(json, report, report->programs);
    write_calls(json, report);
    write_timeline(json, &report->timeline);
    json_writer_end(json);
}
