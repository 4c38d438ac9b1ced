/* What the files of the core offer one another. */
#ifndef RETRYCAP_CORE_PARTS_H
#define RETRYCAP_CORE_PARTS_H

#include "core.h"
#include "hash.h"

/* An attempt that is being judged, with all that is known of it. */
struct hearing {
    struct core *core;
    struct attempt *attempt;
    const struct policy *policy;
    struct destination *destination;
    struct call *call;     /* NULL unless it is failing */
    struct series *series; /* NULL unless this process, or one that it succeeds, failed it */
    unsigned rank;         /* of the layer that made it; 0 for a first attempt */
    bool inside_retried_layer;
    bool free_resend;
    uint64_t early_ns; /* until the server's time */
    uint64_t wait_ns;  /* that it will be held back, if no rule refuses it */
    uint64_t patience_ns;
    uint64_t now_ns;
};

/* A number from 0 to limit - 1, from the budget's own generator. */
static inline uint64_t random_below(struct budget *budget, uint64_t limit)
{
    return limit ? hash_pair(budget->salt, ADD(budget->serial, 1)) % limit : 0;
}

/* The attempt's idempotency key as shared state may hold it; 0 if it has none. */
static inline uint32_t salted_key(const struct attempt *attempt)
{
    uint32_t key = attempt->facts.idempotency_key;
    return key ? (uint32_t)hash_pair(attempt->call, key) | 1 : 0;
}

/* destination.c */
struct destination *destination_claim(struct core *core, struct attempt *attempt, uint64_t now_ns);
void count_attempt(struct core *core, struct destination *destination, enum counter counter);

static inline struct destination *destination_of(struct core *core, struct attempt *attempt,
                                                 uint64_t now_ns)
{
    struct budget *budget = core->budget;
    if (LIKELY(LOAD(budget->destination_keys[attempt->destination]) == attempt->destination_key))
        return &budget->destinations[attempt->destination];
    return destination_claim(core, attempt, now_ns);
}

/* bank.c: free repeats */
enum { SMALL_BANK = 8 };
uint32_t bank_deposit(struct budget *budget, const struct attempt *attempt, bool fell_back,
                      uint64_t now_ns);
void bank_undo(struct budget *budget, const struct attempt *attempt);
bool bank_withdraw(struct budget *budget, const struct attempt *attempt, uint64_t now_ns);
void bank_refund(struct budget *budget, const struct attempt *attempt);
bool bank_expects_fallback(struct budget *budget, const struct attempt *attempt, uint64_t now_ns);

/* shelf.c: banks that were evicted */
struct shelved {
    uint64_t banked_ns;
    uint64_t balance;
};
void shelf_put(struct budget *budget, uint64_t call, struct shelved bank, uint64_t window_ns);
struct shelved shelf_take(struct budget *budget, uint64_t call);
bool shelf_has(struct budget *budget, uint64_t call);

/* True for one call in 64: those whose place is in the shelf's first page. */
bool shelf_samples(uint64_t call);

/* call.c: calls that have failed */
struct call *call_look_up(struct budget *budget, const struct attempt *attempt, uint64_t now_ns);
struct call *call_fail(struct budget *budget, const struct attempt *attempt, uint64_t now_ns);
void call_end(struct call *call, uint64_t now_ns);

/* The attempt's call, if a repeat of it now would follow a failure. */
static inline struct call *call_failing(struct budget *budget, const struct attempt *attempt,
                                        uint64_t now_ns)
{
    if (LIKELY(now_ns > LOAD(budget->failing_until_ns)))
        return NULL;
    return call_look_up(budget, attempt, now_ns);
}

/* series.c: whose failure it was */
struct series *series_of(struct core *core, const struct attempt *attempt);
struct series *series_claim(struct core *core, const struct attempt *attempt, uint64_t now_ns);
bool series_is_live(const struct series *series, const struct call *call,
                    const struct policy *policy, uint64_t now_ns);
void series_restart(struct core *core, struct series *series, const struct attempt *attempt);

/* jobs.c: retries from one process to the next */
void job_enrol(struct core *core, struct series *series, uint64_t call, uint64_t now_ns);
bool job_inherit(struct hearing *hearing);

/* layers.c. A rank orders layers from inner to outer: enum layer, and above LAYER_JOB one for each
 * level of ancestry. */
static inline unsigned job_rank(size_t ancestor)
{
    return LAYER_JOB + (unsigned)(ANCESTRY_MAX - 1 - ancestor);
}
void layers_count_retry(struct hearing *hearing);
bool layers_lapsed(const struct hearing *hearing);
void layers_note_verdict(const struct hearing *hearing, enum reason reason);

/* waits.c: the server's time, backoff, and turns */
uint64_t waits_note_retry_after(struct series *series, uint64_t retry_after_ns, uint64_t now_ns);
void waits_plan(struct hearing *hearing);
void waits_note_return(const struct hearing *hearing);
uint64_t waits_take_turn(const struct hearing *hearing);
void waits_end_turn(struct destination *destination, const struct attempt *attempt);

/* supply.c: the general bucket, alone or in a fleet */
const struct bucket *supply_measure(const struct budget *budget);
void supply_draw_on_share(struct budget *budget, uint64_t amount_milli, uint64_t now_ns);
uint64_t supply_wait_ns(struct budget *budget, uint64_t amount_milli, uint64_t now_ns);

/* tokens.c: who pays for a retry */
uint64_t tokens_wait_ns(const struct hearing *hearing);
enum payer tokens_spend(const struct hearing *hearing);
uint32_t tokens_earn(struct budget *budget, struct destination *destination,
                     const struct attempt *attempt);
bool tokens_take_earned(struct destination *destination, uint32_t amount_milli);

/* breaker.c */
uint64_t breaker_wait_ns(const struct hearing *hearing);
bool breaker_admit(const struct hearing *hearing);
void breaker_note_failure(struct destination *destination, const struct policy *policy,
                          uint64_t now_ns);

/* rules.c. Both return the reason to refuse, if any, and set the verdict's retry_in_ns. */
enum reason rules_check(const struct hearing *hearing);
enum reason rules_charge(const struct hearing *hearing);

#endif
