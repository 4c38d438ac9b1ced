/* Calls that have failed. One is failing from a failure until a success, or for `window`. */
#include "parts.h"

static bool is_failing(const struct call *call, const struct policy *policy, uint64_t now_ns)
{
    uint64_t failed_ns = LOAD(call->failed_ns);
    uint64_t connected_ns = LOAD(call->connected_ns);
    return failed_ns > LOAD(call->ended_ns) && excess(now_ns, failed_ns) < policy->window_ns &&
           !(connected_ns && excess(now_ns, connected_ns) >= PROVEN_AFTER_NS);
}

APART struct call *call_look_up(struct budget *budget, const struct attempt *attempt,
                                uint64_t now_ns)
{
    struct call *call = table_find(TABLE(budget->call_keys, budget->calls), attempt->call);
    return call && is_failing(call, attempt->policy, now_ns) ? call : NULL;
}

void call_end(struct call *call, uint64_t now_ns)
{
    STORE(call->ended_ns, max_u64(now_ns, LOAD(call->failed_ns)));
    STORE(call->sent, 0);
    STORE(call->usage.repeats, 0);
    STORE(call->usage.seen_ns, 0);
}

struct call *call_fail(struct budget *budget, const struct attempt *attempt, uint64_t now_ns)
{
    struct call *call = table_claim(TABLE(budget->call_keys, budget->calls), attempt->call, now_ns);
    uint64_t failed_ns = LOAD(call->failed_ns);
    /* A series can outlive its call's entry, and with it the success that ended it. */
    if (!failed_ns) {
        STORE(call->ended_ns, now_ns - 1);
    } else if (failed_ns > LOAD(call->ended_ns) && !is_failing(call, attempt->policy, now_ns)) {
        call_end(call, failed_ns);
        STORE(call->usage.seen_ns, now_ns);
    }
    STORE(call->connected_ns, 0);
    STORE(call->failed_ns, max_u64(now_ns, LOAD(call->ended_ns) + 1));

    uint64_t until_ns = now_ns + attempt->policy->window_ns;
    uint64_t known_ns = LOAD(budget->failing_until_ns);
    for (int tries = 0; tries < CAS_TRIES && known_ns < until_ns; tries++)
        if (CAS(budget->failing_until_ns, &known_ns, until_ns))
            break;
    return call;
}
