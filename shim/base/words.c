/* The log's vocabulary. These words are part of its format. */
#include "ledger.h"

const char *const kind_words[KIND_COUNT] = {"request", "connect"};

const char *const layer_words[LAYER_COUNT] = {"", "transport", "client", "app", "job"};

const char *const decision_words[DECISION_COUNT] = {"sent", "refused", "would_refuse"};

const char *const reason_words[REASON_COUNT] = {
    [REASON_NONE] = "",
    [REASON_DEADLINE] = "deadline",
    [REASON_RUN_ALLOWANCE] = "run_allowance",
    [REASON_MAX_ATTEMPTS] = "max_attempts",
    [REASON_PERMANENT] = "permanent",
    [REASON_UNSAFE_WRITE] = "unsafe_write",
    [REASON_NOT_OWNER] = "not_owner",
    [REASON_INNER_LAYER] = "inner_layer",
    [REASON_BREAKER] = "breaker",
    [REASON_RETRY_AFTER] = "retry_after",
    [REASON_BUDGET] = "budget",
};

const char *const payer_words[PAYER_COUNT] = {
    [PAYER_NONE] = "",         [PAYER_BANK] = "bank",   [PAYER_EARNED] = "earned",
    [PAYER_BUCKET] = "bucket", [PAYER_PROBE] = "probe", [PAYER_CONNECT] = "connect",
    [PAYER_FREE] = "free",
};

const char *const outcome_words[OUTCOME_COUNT] = {
    [OUTCOME_NONE] = "",
    [OUTCOME_UNKNOWN] = "unknown",
    [OUTCOME_SUCCESS] = "success",
    [OUTCOME_ANSWER] = "answer",
    [OUTCOME_FALLBACK] = "fallback",
    [OUTCOME_TRANSIENT] = "transient",
    [OUTCOME_THROTTLED] = "throttled",
    [OUTCOME_AMBIGUOUS] = "ambiguous",
    [OUTCOME_PERMANENT] = "permanent",
};

const char *const error_words[ERROR_COUNT] = {
    [ERROR_NONE] = "",
    [ERROR_STATUS] = "", /* the log has the status itself */
    [ERROR_REFUSED] = "connection_refused",
    [ERROR_UNREACHABLE] = "unreachable",
    [ERROR_RESET] = "connection_reset",
    [ERROR_TIMEOUT] = "timeout",
    [ERROR_DNS] = "dns",
    [ERROR_TLS] = "tls",
    [ERROR_CERTIFICATE] = "certificate",
    [ERROR_LOST_REPLY] = "lost_reply",
    [ERROR_ABANDONED] = "abandoned",
    [ERROR_SHORT_CONNECTION] = "short_connection",
    [ERROR_PROTOCOL] = "protocol",
};

const char *const total_words[TOTAL_COUNT] = {
    [TOTAL_CALLS] = "calls",
    [TOTAL_FIRST_ATTEMPT_SUCCESSES] = "first_attempt_successes",
    [TOTAL_RETRIES_SENT] = "retries_sent",
    [TOTAL_RETRY_SUCCESSES] = "retry_successes",
    [TOTAL_RETRIES_REFUSED] = "retries_refused",
    [TOTAL_WOULD_REFUSE] = "would_refuse",
};
