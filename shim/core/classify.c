/* Sorts replies and connection errors into outcomes. */
#include "core.h"

#include <errno.h>

enum { STATUS_TOO_MANY_REQUESTS = 429, STATUS_UNAVAILABLE = 503 };

/* A connect that is closed sooner than this was cancelled; it did not time out. */
#define GAVE_UP_AFTER_NS (20 * MS_NS)

static enum outcome outcome_of(const struct policy *policy, const struct reply *reply)
{
    if (!status_set_has(&policy->failure_statuses, reply->status)) {
        if (reply->status < FIRST_ERROR_STATUS)
            return OUTCOME_SUCCESS;
        if (!reply->as_error)
            return OUTCOME_ANSWER;
        return reply->advice == ADVICE_RETRY ? OUTCOME_TRANSIENT : OUTCOME_PERMANENT;
    }
    if (reply->advice == ADVICE_DO_NOT_RETRY)
        return OUTCOME_PERMANENT;
    if (reply->status == STATUS_TOO_MANY_REQUESTS ||
        (reply->status == STATUS_UNAVAILABLE && reply->has_retry_after))
        return OUTCOME_THROTTLED;
    return OUTCOME_TRANSIENT;
}

struct result classify_reply(const struct policy *policy, const struct reply *reply)
{
    struct result result = {.outcome = outcome_of(policy, reply), .status = reply->status};
    if (outcome_is_failure(result.outcome)) {
        result.error = ERROR_STATUS;
        result.retry_after_ns = reply->retry_after_ns;
    }
    return result;
}

struct result classify_errno(int error_number)
{
    static const struct {
        int seen, repeated;
        enum error_type error;
    } errors[] = {
        {ECONNREFUSED, ECONNREFUSED, ERROR_REFUSED},
        {ETIMEDOUT, ETIMEDOUT, ERROR_TIMEOUT},
        {ECONNRESET, ECONNRESET, ERROR_RESET},
        {EPIPE, ECONNRESET, ERROR_RESET},
        {ENETUNREACH, ENETUNREACH, ERROR_UNREACHABLE},
        {EHOSTUNREACH, EHOSTUNREACH, ERROR_UNREACHABLE},
        {ENETDOWN, ENETDOWN, ERROR_UNREACHABLE},
        {EHOSTDOWN, EHOSTDOWN, ERROR_UNREACHABLE},
    };
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (errors[i].seen == error_number)
            return (struct result){.outcome = OUTCOME_TRANSIENT,
                                   .error = errors[i].error,
                                   .error_number = (uint16_t)errors[i].repeated};
    return (struct result){.outcome = OUTCOME_UNKNOWN};
}

struct result classify_unfinished_connect(uint64_t waited_ns)
{
    return classify_errno(waited_ns >= GAVE_UP_AFTER_NS ? ETIMEDOUT : 0);
}

struct result classify_connection_end(const struct policy *policy, struct connection_end end)
{
    struct result result = classify_errno(end.lasted_ns < PROVEN_AFTER_NS ? end.error_number : 0);
    if (outcome_is_failure(result.outcome) || !end.may_be_short ||
        end.lasted_ns >= policy->short_connection_ns)
        return result;
    return (struct result){
        .outcome = OUTCOME_TRANSIENT, .error = ERROR_SHORT_CONNECTION, .error_number = ECONNRESET};
}

struct result classify_abandonment(uint64_t waited_ns, bool sent)
{
    if (waited_ns < SECOND_NS)
        return (struct result){.outcome = OUTCOME_UNKNOWN};
    return (struct result){.outcome = sent ? OUTCOME_AMBIGUOUS : OUTCOME_TRANSIENT,
                           .error = ERROR_ABANDONED};
}
