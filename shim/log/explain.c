/* Says why an attempt was refused. libcurl's error buffer holds 256 bytes, so the advice comes
 * before anything whose length is unknown. */
#include "parts.h"

static const char *const causes[REASON_COUNT] = {
    [REASON_NONE] = "",
    [REASON_DEADLINE] = "the run's deadline leaves no time for it",
    [REASON_RUN_ALLOWANCE] = "the run has used all the retries that run_allowance gives it",
    [REASON_MAX_ATTEMPTS] = "this call has had all its max_attempts",
    [REASON_PERMANENT] = "the last failure was permanent, so a repeat would fail the same way",
    [REASON_UNSAFE_WRITE] =
        "the write may already have been applied, and has no stable Idempotency-Key",
    [REASON_NOT_OWNER] = "another layer is the owner of retries",
    [REASON_INNER_LAYER] = "an outer layer is already retrying this call",
    [REASON_BREAKER] = "the destination keeps failing, so its breaker is open",
    [REASON_RETRY_AFTER] = "the server asked for a longer wait (Retry-After)",
    [REASON_BUDGET] = "the retry budget is spent",
};

void explain_cause(struct text *text, const struct verdict *verdict)
{
    text_add(text, causes[verdict->reason]);
    if (verdict->retry_in_ns != NEVER) {
        text_add(text, "; try again in ");
        text_add_duration(text, verdict->retry_in_ns);
    } else if (verdict->reason == REASON_UNSAFE_WRITE) {
        text_add(text, "; give up, or check whether it was");
    } else if (verdict->reason == REASON_NOT_OWNER || verdict->reason == REASON_INNER_LAYER) {
        text_add(text, "; give up here and pass the failure on");
    } else {
        text_add(text, "; give up");
    }
}

void explain_refusal(struct text *text, const struct attempt *attempt)
{
    const struct place *place = &attempt->subject.place;
    text_add(text,
             attempt->verdict.depth ? "retrycap: retry refused: " : "retrycap: request refused: ");
    explain_cause(text, &attempt->verdict);
    text_add(text, " (");
    text_add_destination(text, place->host, HOST_SIZE, place->port);
    text_add_char(text, ')');
}
