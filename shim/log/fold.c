/* Folds a flood of like refusals into about one record a second. */
#include "parts.h"

#include "clock.h"
#include "hash.h"

enum { ABANDONED_AFTER_S = 10, LAST_CHANCE_MS = 20 };

/* `busy` holds the second in which it was taken, so that a killed process does not keep the slot
 * for good. If the holder was only stopped, the worst result is one muddled record. */
static bool take(struct fold *fold, uint64_t now_ns)
{
    uint32_t now_s = (uint32_t)(now_ns / SECOND_NS) + 1;
    uint32_t taken_s = LOAD(fold->busy);
    return (!taken_s || excess(now_s, taken_s) > ABANDONED_AFTER_S) &&
           CAS(fold->busy, &taken_s, now_s);
}

static void release(struct fold *fold)
{
    atomic_store_explicit(&fold->busy, 0, memory_order_release);
}

/* Leaves the record in the slot if the slot is free, or holds others of its kind. */
static bool add_to(struct ledger *ledger, size_t slot, uint64_t key, const struct record *record,
                   uint64_t now_ns)
{
    struct fold *fold = &ledger->folds[slot];
    if (!take(fold, now_ns))
        return false;
    uint64_t holds = LOAD(ledger->fold_keys[slot]);
    if (!holds) {
        fold->began_ns = now_ns;
        fold->record = *record;
        STORE(ledger->fold_keys[slot], key);
        uint64_t none = 0;
        CAS(ledger->folds_due_ns, &none, now_ns + FOLD_NS);
    } else if (holds == key) {
        uint32_t count = fold->record.count + 1;
        uint64_t duration_ns = fold->record.duration_ns + record->duration_ns;
        /* Threads can arrive out of order, and the deepest attempt is the one to keep. */
        if (record->verdict.depth >= fold->record.verdict.depth)
            fold->record = *record;
        fold->record.count = count;
        fold->record.duration_ns = duration_ns;
        fold->record.span_ns = excess(now_ns, fold->began_ns);
    }
    release(fold);
    return !holds || holds == key;
}

bool fold_record(const struct log *log, const struct record *record, uint64_t group,
                 uint64_t now_ns)
{
    const struct verdict *verdict = &record->verdict;
    const uint8_t kind[8] = {verdict->decision, verdict->reason, verdict->layer,
                             (uint8_t)verdict->job_layer, record->result.outcome};
    uint64_t key = hash_pair(group + log->program_key, hash_bytes(kind, sizeof kind));
    struct ledger *ledger = &log->run->ledger;
    size_t own = table_search(ledger->fold_keys, FOLDS_MAX, TABLE_WAYS, key);
    if (own != NO_SLOT && add_to(ledger, own, key, record, now_ns))
        return true;
    size_t first = table_set(FOLDS_MAX, TABLE_WAYS, key);
    for (size_t slot = first; slot < first + TABLE_WAYS; slot++) {
        uint64_t holds = LOAD(ledger->fold_keys[slot]);
        if ((!holds || holds == key) && add_to(ledger, slot, key, record, now_ns))
            return true;
    }
    return false;
}

void folds_write(const struct log *log, uint64_t now_ns, uint64_t older_than_ns, uint32_t or_series)
{
    struct ledger *ledger = &log->run->ledger;
    uint64_t next_due_ns = NEVER;
    int tries = 0;
    STORE(ledger->folds_due_ns, 0);
    for (size_t slot = 0; slot < FOLDS_MAX; slot++) {
        struct fold *fold = &ledger->folds[slot];
        if (!LOAD(ledger->fold_keys[slot]))
            continue;
        bool taken = take(fold, now_ns);
        /* A flush of everything comes at exit, so no later one would make up for it. */
        while (!taken && !older_than_ns && clock_stand_by(&tries, LAST_CHANCE_MS))
            taken = take(fold, now_ns);
        if (!taken) {
            next_due_ns = min_u64(next_due_ns, now_ns + FOLD_NS);
            continue;
        }
        bool due = excess(now_ns, fold->began_ns) >= older_than_ns ||
                   (or_series && fold->record.verdict.series == or_series);
        if (!due)
            next_due_ns = min_u64(next_due_ns, fold->began_ns + FOLD_NS);
        else if (SWAP(ledger->fold_keys[slot], 0))
            json_attempt(log, &fold->record);
        release(fold);
    }
    if (next_due_ns != NEVER)
        STORE(ledger->folds_due_ns, next_due_ns);
}
