/* Writes the settings that the log gives reason for. They apply to every destination, so none is
 * suggested that would take away the only retries which some call has. */
#include "report.h"
#include "text.h"

enum { DEFAULT_RATE = 60, HEADROOM = 2, MAX_ATTEMPTS_MIN = 5 };

static void add_key(struct text *snippet, const char *why, const char *key, const char *value)
{
    text_add(snippet, say("; %s\n%s = %s\n", why, key, value).text);
}

static void add_number(struct text *snippet, const char *why, const char *key, uint64_t value)
{
    add_key(snippet, why, key, say("%d", (int)min_u64(value, RATE_MAX)).text);
}

static void add_rate(struct text *snippet, const struct needs *needs)
{
    uint64_t wanted = HEADROOM * needs->useful_per_minute;
    if (wanted <= DEFAULT_RATE)
        add_number(snippet, "The default covers the retries that soon led to a success.",
                   "retries_per_minute", DEFAULT_RATE);
    else
        add_number(snippet, "Twice the retries that soon led to a success, in the busiest minute.",
                   "retries_per_minute", (wanted + 9) / 10 * 10);
}

/* The innermost layer that retried every retried call, and made every recovery. */
static enum layer sufficient_layer(const struct needs *needs)
{
    uint64_t recoveries = 0;
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        recoveries += needs->recoveries_by[layer];
    for (enum layer layer = LAYER_CLIENT; layer < LAYER_COUNT; layer++)
        if (needs->calls_retried_by[layer] == needs->retried_calls &&
            needs->recoveries_by[layer] == recoveries)
            return layer;
    return LAYER_NONE;
}

void suggest(struct report *report)
{
    const struct needs *needs = &report->needs;
    const struct finding *findings = report->findings;
    struct text snippet = text_in(report->snippet, sizeof report->snippet);
    text_add(&snippet, "[retrycap]\nmode = enforce\n");
    add_rate(&snippet, needs);

    enum layer owner = needs->stacked_calls ? sufficient_layer(needs) : LAYER_NONE;
    if (owner)
        add_key(&snippet, "Layers are stacked, and no success needed another layer.", "owner",
                layer_words[owner]);
    else if (needs->stacked_calls)
        add_key(&snippet, "Stacked layers add up instead of multiplying.", "owner", "auto");
    if (findings[FINDING_UNSAFE_WRITE].retries)
        add_key(&snippet, "A write that may have been applied is not sent again.", "unsafe_writes",
                "refuse");
    if (findings[FINDING_LISTENER].retries)
        text_add(&snippet, "; Caps a process that listens. Leave it off for a proxy or gateway.\n"
                           "; sockets = enforce\n");
    if (findings[FINDING_FUTILE].retries && !needs->futile_recoveries)
        add_key(&snippet, "No retry of a permanent failure succeeded.", "permanent", "refuse");
    if (findings[FINDING_RETRY_AFTER].retries)
        add_key(&snippet, "A retry waits for the time that the server named.", "retry_after",
                "honor");
    uint64_t attempts = max_u64(MAX_ATTEMPTS_MIN, (uint64_t)needs->deepest_recovery + 1);
    if (findings[FINDING_STARVED].retries &&
        findings[FINDING_STARVED].culprit.attempt.depth >= attempts)
        add_number(&snippet, "One call cannot spend the budget; no success took more attempts.",
                   "max_attempts", attempts);
    if (findings[FINDING_NO_BACKOFF].retries || findings[FINDING_LOCKSTEP].retries)
        add_key(&snippet, "Spreads out the retries of blocking calls.", "backoff", "100ms..10s");
}
