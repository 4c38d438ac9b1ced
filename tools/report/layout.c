/* What the report says, in which order. */
#include "document.h"

enum { ROWS_SHOWN = 10 };

const char *const lane_titles[LANE_COUNT] = {
    [LANE_FIRST_ATTEMPTS] = "first attempts",
    [LANE_RETRIES_SENT] = "retries sent",
    [LANE_WOULD_REFUSE] = "retries sent, would refuse",
    [LANE_REFUSED] = "retries refused",
};

struct document {
    FILE *out;
    const struct medium *medium;
    const struct report *report;
};

static void write_gap(void *context, const char *sentence)
{
    const struct document *document = context;
    document->medium->point(document->out, "Incomplete log", sentence);
}

static struct fact runs_fact(const struct runs *runs)
{
    struct fact fact = {"Successful runs", say_count(runs->succeeded),
                        say("of %s", say_count(runs->count).text)};
    if (runs->succeeded)
        say_more(&fact.note, "; each sent %s attempts (p95 %s) and %s retries (p95 %s)",
                 say_factor(runs->attempts.mean).text, say_count(runs->attempts.p95).text,
                 say_factor(runs->retries.mean).text, say_count(runs->retries.p95).text);
    if (runs->succeeded + runs->failed < runs->count)
        say_more(&fact.note, "; %s with no exit record",
                 say_count(runs->count - runs->succeeded - runs->failed).text);
    return fact;
}

static void write_totals(const struct document *document)
{
    const struct figures *totals = &document->report->totals;
    const struct fact facts[] = {
        {"Calls", say_count(totals->calls), say("%s given up", say_count(totals->given_up).text)},
        {"First-attempt success", say_share(totals->first_attempt_successes, totals->calls),
         say("%s", say_calls(totals->first_attempt_successes).text)},
        {"Eventual success", say_share(figures_successes(totals), totals->calls),
         say("%s more, by retrying", say_count(totals->recovered).text)},
        {"Retries sent", say_count(totals->retries_sent),
         totals->would_refuse
             ? say("%s only as retrycap was observing", say_count(totals->would_refuse).text)
             : say("%s", "")},
        {"Retries refused", say_count(totals->retries_refused), say("%s", "")},
        {"Amplification", say_factor(amplification(totals, totals->retries_sent)),
         totals->retries_refused
             ? say("attempts sent per call; %s with those refused",
                   say_factor(amplification(totals, figures_retries(totals))).text)
             : say("attempts sent per call")},
        {"Depth", say_depths(&totals->depth), say("p50/p95/max, of retried calls")},
        {"In failed attempts", say_duration(totals->failed_ms), say("summed over calls")},
        {"Waiting to retry", say_duration(totals->waiting_ms),
         totals->held_ms > 0 ? say("%s of it added by retrycap", say_duration(totals->held_ms).text)
                             : say("summed over calls")},
        runs_fact(&document->report->runs),
    };
    document->medium->heading(document->out, "Totals");
    document->medium->facts(document->out, facts, COUNT_OF(facts));
}

static void write_rest(const struct document *document, uint64_t rest, const char *one,
                       const char *many)
{
    if (rest && !document->report->list_all)
        document->medium->paragraph(
            document->out,
            say("And %s; --all lists them.", say_counted(rest, one, many).text).text);
}

static void write_rows(const struct document *document, const char *title, struct sorter *rows)
{
    static const struct column columns[] = {
        {"calls", 9}, {"first ok", 9}, {"final ok", 9}, {"retries", 9}, {"refused", 9},
        {"ampl.", 7}, {"depth", 10},   {"failing", 8},  {"waiting", 8}, {NULL, 0},
    };
    uint64_t shown = 0;
    if (!sorter_count(rows))
        return;
    document->medium->heading(document->out, title);
    document->medium->table(document->out, columns);
    for (const struct row *row = sorter_first(rows);
         row && (document->report->list_all || shown < ROWS_SHOWN);
         row = sorter_next(rows), shown++) {
        const struct figures *figures = &row->figures;
        const struct word cells[] = {
            say_count(figures->calls),
            say_share(figures->first_attempt_successes, figures->calls),
            say_share(figures_successes(figures), figures->calls),
            say_count(figures->retries_sent),
            say_count(figures->retries_refused),
            say_factor(amplification(figures, figures->retries_sent)),
            say_depths(&figures->depth),
            say_duration(figures->failed_ms),
            say_duration(figures->waiting_ms),
        };
        struct phrase name = say_destination(row->name, row->port);
        if (row->kind == KIND_CONNECT)
            say_more(&name, ", connections");
        if (row->cause.outcome)
            say_more(&name, " (%s)", say_cause(row->cause).text);
        document->medium->row(document->out, columns, name.text, cells);
    }
    document->medium->table_end(document->out);
    write_rest(document, sorter_count(rows) - shown, "other", "others");
}

static void write_worst_calls(const struct document *document)
{
    const struct report *report = document->report;
    if (report->worst_count)
        document->medium->heading(document->out, "Worst calls");
    for (size_t index = 0; index < report->worst_count; index++) {
        const struct worst_call *worst = &report->worst[index];
        const struct story *story = &worst->story;
        struct phrase caption =
            say("%s at step %s, %s into a run of %s. %s sent, %s refused; %s after %s.",
                say_cause(story->cause).text, say_count(story->step).text,
                say_duration(milliseconds(excess(story->began_ns, worst->run_began_ns))).text,
                say_duration(milliseconds(worst->run_ended_ns - worst->run_began_ns)).text,
                say_retries(story->figures.retries_sent).text,
                say_count(story->figures.retries_refused).text,
                story->figures.given_up ? "given up" : "succeeded",
                say_duration(milliseconds(story->ended_ns - story->began_ns)).text);
        document->medium->tree(document->out, story, caption.text);
    }
}

static void write_given_up(const struct document *document)
{
    static const struct column columns[] = {
        {"calls", 9}, {"retries", 9},      {"refused", 9}, {"lasted", 9},
        {"step", 9},  {"ended (UTC)", 21}, {NULL, 0},
    };
    const struct report *report = document->report;
    uint64_t shown = 0;
    if (!sorter_count(report->given_up))
        return;
    document->medium->heading(document->out, "Given up");
    document->medium->table(document->out, columns);
    for (const struct story *story = sorter_first(report->given_up); story;
         story = sorter_next(report->given_up)) {
        const struct word cells[] = {
            say_count(story->figures.given_up),
            say_count(story->figures.retries_sent),
            say_count(story->figures.retries_refused),
            say_duration(milliseconds(story->ended_ns - story->began_ns)),
            say_count(story->step),
            say_time(story->ended_ns, TIME_PLAIN),
        };
        struct phrase name = say_call(&story->deepest);
        say_more(&name, " (%s)", say_cause(story->cause).text);
        document->medium->row(document->out, columns, name.text, cells);
        shown += story->figures.given_up;
    }
    document->medium->table_end(document->out);
    write_rest(document, excess(report->totals.given_up, shown), "more call", "more calls");
}

static void write_findings(const struct document *document)
{
    bool any = false;
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        const struct finding *finding = &document->report->findings[kind];
        if (!finding->retries)
            continue;
        if (!any)
            document->medium->heading(document->out, "Findings");
        any = true;
        document->medium->point(document->out, finding_words[kind].title,
                                finding_words[kind].evidence(finding).text);
    }
}

void write_document(FILE *out, const struct medium *medium, const struct report *report)
{
    struct document document = {out, medium, report};
    struct summary summary;
    explain_verdict(report, &summary);
    medium->begin(out, &summary,
                  say("%s over %s, from %s UTC",
                      say_counted(report->runs.count, "run", "runs").text,
                      say_duration(milliseconds(report->ended_ns - report->began_ns)).text,
                      say_time(report->began_ns, TIME_PLAIN).text)
                      .text);
    explain_gaps(report, write_gap, &document);
    write_totals(&document);
    if (report->totals.calls) {
        medium->heading(out, "Timeline");
        medium->timeline(out, &report->timeline);
    }
    write_worst_calls(&document);
    write_findings(&document);

    medium->heading(out, "Suggested settings");
    medium->code(out, report->snippet);
    medium->paragraph(out, explain_prediction(report).text);

    write_rows(&document, "By destination", report->destinations);
    write_rows(&document, "By program", report->programs);
    write_given_up(&document);
    medium->heading(out, "What a log cannot tell");
    for (const char *const *spot = blind_spots; *spot; spot++)
        medium->point(out, NULL, *spot);
    medium->end(out);
}
