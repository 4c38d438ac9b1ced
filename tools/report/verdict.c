/* The opening words, the replay's result, and the reservations. */
#include "explain.h"

/* A destination is in a storm when it is asked for this many attempts per call, or when one
 * call goes this deep. */
enum { STORM_AMPLIFICATION = 2, STORM_RETRIES_MIN = 5, STORM_DEPTH = 10 };

const char *const severity_words[SEVERITY_COUNT] = {"unseen", "calm", "failures", "retries",
                                                    "storm"};

const char *const blind_spots[] = {
    "The replay keeps the log's attempts and times. A program that is refused or held back may "
    "give up sooner, or succeed on a later retry, and backoff is not replayed.",
    "A retry that the log has as refused has no outcome. The replay takes it to fail.",
    "A healthy call leaves only a count, which the timeline spreads evenly over its summary's "
    "span. A program that repeats a failed call under another URL "
    "or body, or as a free repeat, appears to have given up.",
    "What retrycap cannot see is not here: static and Go programs, and requests inside a "
    "program's own TLS or HTTP/2.",
    NULL,
};

static bool saw_a_request(const struct report *report)
{
    const struct row *row = sorter_first(report->destinations);
    while (row && row->kind != KIND_REQUEST)
        row = sorter_next(report->destinations);
    return row;
}

static void explain_headline(const struct report *report, struct summary *summary)
{
    const struct figures *totals = &report->totals;
    const struct row *worst = sorter_first(report->destinations);
    if (!worst) {
        summary->severity = SEVERITY_UNSEEN;
        summary->headline = say(
            "retrycap saw no calls. `retrycap check PROGRAM` says what it can see of a program.");
        return;
    }
    if (!(figures_retries(totals) + totals->given_up)) {
        summary->severity = SEVERITY_CALM;
        summary->headline = say("No failures and no retries in %s.", say_calls(totals->calls).text);
        if (totals->calls > totals->first_attempt_successes)
            say_more(&summary->headline,
                     " But %s had no outcome, as when a program gives up within a second.",
                     say_calls(totals->calls - totals->first_attempt_successes).text);
        if (!saw_a_request(report))
            say_more(&summary->headline,
                     " But retrycap saw only connections, not what was sent on them.");
        return;
    }
    const struct figures *figures = &worst->figures;
    int64_t retries = figures_retries(figures);
    struct phrase place = say_destination(worst->name, worst->port);
    if (worst->cause.outcome)
        say_more(&place, " (%s)", say_cause(worst->cause).text);
    if (!retries) {
        summary->severity = SEVERITY_FAILURES;
        summary->headline =
            say("No retries, but %s of %s failed, most at %s.", say_count(totals->given_up).text,
                say_calls(totals->calls).text, place.text);
        return;
    }
    bool storm =
        figures->depth.max >= STORM_DEPTH ||
        (retries >= STORM_RETRIES_MIN && amplification(figures, retries) >= STORM_AMPLIFICATION);
    uint64_t failed = figures->recovered + figures->given_up;
    summary->severity = storm ? SEVERITY_STORM : SEVERITY_RETRIES;
    summary->headline = say("%s at %s: %s became %s attempts.", storm ? "A retry storm" : "Retries",
                            place.text, say_counted(failed, "failed call", "failed calls").text,
                            say_count(failed + retries).text);
}

static void explain_layers(const struct report *report, struct phrase *detail)
{
    const struct figures *totals = &report->totals;
    struct branch branches[BRANCHES_MAX];
    enum layer busiest = LAYER_TRANSPORT;
    for (enum layer layer = LAYER_TRANSPORT; layer < LAYER_COUNT; layer++)
        if (totals->layer_retries[layer] > totals->layer_retries[busiest])
            busiest = layer;
    if (report->worst_count && story_branches(&report->worst[0].story, branches) > 1)
        say_more(detail, "Stacked layers multiplied the worst call: %s. ",
                 say_layers(&report->worst[0].story).text);
    else
        say_more(detail, "The %s layer made %s of the retries. ", layer_words[busiest],
                 say_share(totals->layer_retries[busiest], figures_retries(totals)).text);
}

void explain_verdict(const struct report *report, struct summary *summary)
{
    const struct figures *totals = &report->totals;
    struct phrase *detail = &summary->detail;
    explain_headline(report, summary);
    detail->text[0] = '\0';
    if (!figures_retries(totals))
        return;
    explain_layers(report, detail);
    say_more(detail, "In all, failures cost %s, %s in failed attempts and %s of waiting",
             say_retries(totals->retries_sent).text, say_duration(totals->failed_ms).text,
             say_duration(totals->waiting_ms).text);
    if (totals->retries_refused)
        say_more(detail, "; retrycap refused %s more", say_count(totals->retries_refused).text);
    say_more(detail, ". Retries saved %s, and %s given up. ", say_calls(totals->recovered).text,
             say_counted(totals->given_up, "was", "were").text);
    say_more(detail, "The %s settings would refuse %s of %s and put %s at risk.",
             *report->replayed_path.text ? "replayed" : "suggested",
             say_count(report->prediction.refused).text,
             say_retries(report->prediction.retries).text,
             say_counted(report->prediction.successes_at_risk, "success", "successes").text);
}

struct phrase explain_prediction(const struct report *report)
{
    const struct prediction *prediction = &report->prediction;
    struct phrase phrase =
        say("Replayed on %s, %s would have refused %s of %s",
            report->shared_budget ? "one shared budget" : "a budget for each run",
            *report->replayed_path.text ? report->replayed_path.text : "these settings",
            say_count(prediction->refused).text, say_retries(prediction->retries).text);
    const char *separator = " (";
    for (size_t reason = 0; reason < REASON_COUNT; reason++) {
        if (!prediction->reasons[reason])
            continue;
        say_more(&phrase, "%s%s %s", separator, reason_words[reason],
                 say_count(prediction->reasons[reason]).text);
        separator = ", ";
    }
    say_more(&phrase, "%s. ", prediction->refused ? ")" : "");
    if (report->totals.retries_refused)
        say_more(&phrase, "The log has %s of those as sent. ",
                 say_count(prediction->newly_refused).text);
    if (prediction->first_attempts_refused)
        say_more(&phrase, "The breaker would have refused %s too. ",
                 say_counted(prediction->first_attempts_refused, "first attempt", "first attempts")
                     .text);
    say_more(
        &phrase, "That puts %s of %s at risk.", say_count(prediction->successes_at_risk).text,
        say_counted(figures_successes(&report->totals), "eventual success", "eventual successes")
            .text);
    return phrase;
}

void explain_gaps(const struct report *report, void (*take)(void *context, const char *sentence),
                  void *context)
{
    const struct gaps *gaps = &report->gaps;
    const struct {
        uint64_t count;
        const char *one, *many, *rest;
    } kinds[] = {
        {gaps->unsummarised, "attempt is", "attempts are",
         "in no summary: a process was killed or is still running, or the log was cut. Healthy "
         "calls of that time are missing, so success reads low and amplification high."},
        {gaps->unrecorded, "retry is", "retries are",
         "counted by summaries but not recorded, and so not in these figures."},
        {gaps->headless, "call was", "calls were",
         "first seen as a retry. The first attempt is not in the log, but is counted."},
        {gaps->lost_records, "record was", "records were",
         "lost when the log could not be written."},
        {gaps->skipped_lines, "line was", "lines were", "skipped as torn or foreign."},
    };
    for (size_t index = 0; index < COUNT_OF(kinds); index++)
        if (kinds[index].count)
            take(context,
                 say("%s %s",
                     say_counted(kinds[index].count, kinds[index].one, kinds[index].many).text,
                     kinds[index].rest)
                     .text);
}
