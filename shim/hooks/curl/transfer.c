/* One attempt through libcurl, from the verdict to the outcome. */
#include "transfer.h"

#include "../../host/thread.h"

COLD static bool judge(struct transfer *transfer, bool may_block)
{
    struct attempt *attempt = &transfer->attempt;
    long timeout_ms = transfer->shadow.timeout_ms;
    uint64_t timeout_ns = timeout_ms > 0 ? min_u64((uint64_t)timeout_ms, INT32_MAX) * MS_NS : NEVER;
    attempt->facts.same_handle = attempt->facts.identity == transfer->failed_identity;
    attempt->told = attempt->facts.same_handle ? attempt->told : 0;
    struct caller caller = {
        .patience_ns = may_block ? timeout_ns : 0, .alone = thread.transfers <= 1, .fd = -1};
    if (!gate_judge(attempt, caller)) {
        transfer->failed_identity = attempt->facts.identity;
        return false;
    }
    long waited_ms = (long)(attempt->verdict.waited_ns / MS_NS);
    transfer->hurried = waited_ms && timeout_ms > 0;
    if (transfer->hurried)
        REAL(transfer->curl, curl_easy_setopt)
    (transfer->easy, CURLOPT_TIMEOUT_MS, timeout_ms > waited_ms ? timeout_ms - waited_ms : 1L);
    return true;
}

static inline enum standing stand(struct transfer *transfer, bool may_block)
{
    if (!request_describe(transfer))
        return STANDING_UNWATCHED;
    return gate_begin(&transfer->attempt) || judge(transfer, may_block) ? STANDING_SENT
                                                                        : STANDING_REFUSED;
}

void transfer_begin(struct transfer *transfer, enum phase phase)
{
    if (UNLIKELY(transfer->phase != PHASE_IDLE)) /* its multi handle was freed under it */
        transfer_abandon(transfer);
    transfer->phase = phase;
    transfer->sends = 0;
    transfer->dialled = false;
    thread.transfers += phase == PHASE_MULTI;
    transfer->standing = STANDING_UNJUDGED;
}

void transfer_judge(struct transfer *transfer)
{
    transfer->standing = stand(transfer, transfer->phase == PHASE_EASY);
    if (UNLIKELY(transfer->standing == STANDING_REFUSED))
        refusal_bar(transfer);
}

/* From inside a transfer, where it is too late to bar it. */
APART bool transfer_may_start(struct transfer *transfer)
{
    if (UNLIKELY(transfer->standing == STANDING_UNJUDGED))
        transfer->standing = stand(transfer, false);
    return transfer->standing < STANDING_REFUSED;
}

static void restore_options(struct transfer *transfer)
{
    if (UNLIKELY(transfer->barred || transfer->hurried)) {
        refusal_lift(transfer, transfer->easy);
        transfer->barred = false;
        transfer->hurried = false;
    }
}

static void settle(struct transfer *transfer, struct result result)
{
    gate_settle(&transfer->attempt, &result);
    transfer->failed_identity =
        outcome_is_good(result.outcome) ? 0 : transfer->attempt.facts.identity;
}

static void become_idle(struct transfer *transfer)
{
    if (transfer->phase == PHASE_MULTI && thread.transfers > 0)
        thread.transfers--;
    transfer->phase = PHASE_IDLE;
    transfer->standing = STANDING_UNWATCHED;
}

APART static CURLcode end_otherwise(struct transfer *transfer, CURLcode code)
{
    if (transfer->standing == STANDING_SENT)
        settle(transfer, outcome_of_code(transfer, code));
    else if (transfer->standing >= STANDING_REFUSED && code != CURLE_OK)
        code = refusal_report(transfer);
    restore_options(transfer);
    return code;
}

CURLcode transfer_end(struct transfer *transfer, CURLcode code)
{
    if (LIKELY(transfer->standing == STANDING_SENT && transfer->attempt.stage == STAGE_PLAIN &&
               is_plain_success(transfer, code))) {
        gate_succeed(&transfer->attempt);
        transfer->failed_identity = 0;
    } else {
        code = end_otherwise(transfer, code);
    }
    become_idle(transfer);
    return code;
}

APART void transfer_abandon(struct transfer *transfer)
{
    link_remove(&transfer->waiting);
    if (transfer->standing == STANDING_SENT)
        settle(transfer, outcome_of_abandonment(transfer));
    restore_options(transfer);
    become_idle(transfer);
}

/* The verdict was on another request than the handle now holds, so it no longer stands. */
COLD void transfer_reconsider(struct transfer *transfer)
{
    if (transfer->standing == STANDING_SENT)
        gate_cancel(&transfer->attempt);
    restore_options(transfer);
    bool unstarted = transfer->phase == PHASE_MULTI && !transfer->sends && !transfer->dialled;
    transfer->standing = unstarted ? STANDING_UNJUDGED : STANDING_UNWATCHED;
}
