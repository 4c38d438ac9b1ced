#include "fields.h"

enum {
    ATTEMPT = 1 << EVENT_ATTEMPT,
    SUMMARY = 1 << EVENT_SUMMARY,
    EXIT = 1 << EVENT_EXIT,
    ANY = ATTEMPT | SUMMARY | EXIT,
};

#define AT(member) \
    .size = sizeof(((struct event *)0)->member), .offset = offsetof(struct event, member)
#define TEXT(which, length_max) .size = (which), .offset = (length_max)
#define WORDS(list) .word_count = COUNT_OF(list), .words = (list)

static const char *const event_words[EVENT_TYPE_COUNT] = {"attempt", "summary", "exit"};

/* The version and the event are read ahead of the rest. */
const struct field fields[] = {
    [FIELD_VERSION] = {"v", FORM_NUMBER, .events = 0},
    [FIELD_EVENT] = {"event", FORM_WORD, .events = 0, AT(type), WORDS(event_words)},
    [FIELD_TIME] = {"time", FORM_TIME, ANY, AT(time_ns)},
    [FIELD_RUN] = {"run", FORM_HEX, ANY, AT(run)},
    [FIELD_CALL] = {"call", FORM_HEX, ATTEMPT, AT(attempt.call)},
    [FIELD_DEPTH] = {"depth", FORM_NUMBER, ATTEMPT, AT(attempt.depth)},
    [FIELD_DECISION] = {"decision", FORM_WORD, ATTEMPT, AT(attempt.decision),
                        WORDS(decision_words)},
    [FIELD_HOST] = {"server.address", FORM_TEXT, ANY, TEXT(TEXT_HOST, 3 * HOST_SIZE)},
    [FIELD_STATUS] = {"status", FORM_NUMBER, EXIT, AT(exit_status)},
    [FIELD_LAYERS] = {"layers", FORM_GROUP, .events = ATTEMPT},
    [FIELD_JOB] = {"job", FORM_GROUP, ATTEMPT, .parent = FIELD_LAYERS},
    [FIELD_JOB_PROGRAM] = {"program", FORM_TEXT, ATTEMPT, TEXT(TEXT_JOB, 48), .parent = FIELD_JOB},
    [FIELD_JOB_RETRIES] = {"retries", FORM_NUMBER, ATTEMPT, AT(attempt.job_retries[0]),
                           .parent = FIELD_JOB},
    {"transport", FORM_NUMBER, ATTEMPT, AT(attempt.inner_retries[LAYER_TRANSPORT]),
     .parent = FIELD_LAYERS},
    {"client", FORM_NUMBER, ATTEMPT, AT(attempt.inner_retries[LAYER_CLIENT]),
     .parent = FIELD_LAYERS},
    {"app", FORM_NUMBER, ATTEMPT, AT(attempt.inner_retries[LAYER_APP]), .parent = FIELD_LAYERS},
    {"process.executable.name", FORM_TEXT, ANY, TEXT(TEXT_PROGRAM, 3 * PROGRAM_SIZE)},
    {"http.request.method", FORM_TEXT, ATTEMPT, TEXT(TEXT_METHOD, 3 * METHOD_SIZE)},
    {"url.path", FORM_TEXT, ATTEMPT, TEXT(TEXT_PATH, EVENT_TEXT_MAX)},
    {"server.port", FORM_NUMBER, ANY, AT(port)},
    {"duration_ms", FORM_MILLISECONDS, ATTEMPT | EXIT, AT(duration_ns)},
    {"span_ms", FORM_MILLISECONDS, ATTEMPT | SUMMARY, AT(span_ns)},
    {"series", FORM_HEX, ATTEMPT, AT(attempt.series)},
    {"step", FORM_NUMBER, ATTEMPT, AT(attempt.step)},
    {"count", FORM_NUMBER, ATTEMPT, AT(attempt.count)},
    {"layer", FORM_WORD, ATTEMPT, AT(attempt.layer), WORDS(layer_words)},
    {"job_layer", FORM_NUMBER, ATTEMPT, AT(attempt.job_layer)},
    {"reason", FORM_WORD, ATTEMPT, AT(attempt.reason), WORDS(reason_words)},
    {"paid_by", FORM_WORD, ATTEMPT, AT(attempt.payer), WORDS(payer_words)},
    {"outcome", FORM_WORD, ATTEMPT, AT(attempt.outcome), WORDS(outcome_words)},
    {"error.type", FORM_WORD, ATTEMPT, AT(attempt.error), WORDS(error_words)},
    {"http.response.status_code", FORM_NUMBER, ATTEMPT, AT(attempt.status)},
    {"amends", FORM_FLAG, ATTEMPT, AT(attempt.amends)},
    {"unsafe", FORM_FLAG, ATTEMPT, AT(attempt.unsafe)},
    {"futile", FORM_FLAG, ATTEMPT, AT(attempt.futile)},
    {"key_changed", FORM_FLAG, ATTEMPT, AT(attempt.key_changed)},
    {"listener", FORM_FLAG, ATTEMPT, AT(attempt.listener)},
    {"waited_ms", FORM_MILLISECONDS, ATTEMPT, AT(attempt.waited_ns)},
    {"retry_after_ms", FORM_MILLISECONDS, ATTEMPT, AT(attempt.retry_after_ns)},
    {"kind", FORM_WORD, SUMMARY, AT(kind), WORDS(kind_words)},
    {"calls", FORM_SIGNED, SUMMARY, AT(summary.totals[TOTAL_CALLS])},
    {"first_attempt_successes", FORM_SIGNED, SUMMARY,
     AT(summary.totals[TOTAL_FIRST_ATTEMPT_SUCCESSES])},
    {"retries_sent", FORM_SIGNED, SUMMARY, AT(summary.totals[TOTAL_RETRIES_SENT])},
    {"retry_successes", FORM_SIGNED, SUMMARY, AT(summary.totals[TOTAL_RETRY_SUCCESSES])},
    {"retries_refused", FORM_SIGNED, SUMMARY, AT(summary.totals[TOTAL_RETRIES_REFUSED])},
    {"would_refuse", FORM_SIGNED, SUMMARY, AT(summary.totals[TOTAL_WOULD_REFUSE])},
    {"lost_records", FORM_NUMBER, SUMMARY, AT(summary.lost_records)},
};
_Static_assert(COUNT_OF(fields) == FIELD_COUNT, "a row was added or removed");
