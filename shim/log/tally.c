/* Totals by program and destination, for the `summary` records. */
#include "parts.h"

#define OTHER "(other)"

/* Writing an evicted tally out would cost a crawler a line for each healthy call. */
static void retire_tally(void *entry, void *context)
{
    struct tally *tally = entry;
    struct ledger *ledger = context;
    struct place place;
    place_load(&place, &tally->place);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        ADD(ledger->others[place.kind][total], SWAP(tally->totals[total], 0));
    STORE(tally->usage.repeats, 0);
    STORE(tally->since_ns, 0);
}

APART static struct tally *claim_tally(const struct log *log, const struct attempt *attempt,
                                       uint64_t key, uint64_t now_ns)
{
    struct ledger *ledger = &log->run->ledger;
    struct table table = TABLE(ledger->tally_keys, ledger->tallies);
    table.retire = retire_tally;
    table.context = ledger;
    struct tally *tally = table_claim(table, key, now_ns);
    if (!LOAD(tally->since_ns)) {
        place_store(&tally->place, &attempt->subject.place);
        shared_copy(tally->program, log->program, PROGRAM_SIZE);
        STORE(tally->since_ns, attempt->began_ns);
    }
    return tally;
}

struct tally *tally_of(const struct log *log, const struct attempt *attempt, uint64_t now_ns)
{
    struct ledger *ledger = &log->run->ledger;
    uint64_t key = (attempt->destination_key + log->program_key) | UINT64_C(1) << 63;
    struct tally *tally = table_find(TABLE(ledger->tally_keys, ledger->tallies), key);
    if (UNLIKELY(!tally || !LOAD(tally->since_ns)))
        return claim_tally(log, attempt, key, now_ns);
    STORE(tally->usage.seen_ns, now_ns);
    return tally;
}

static bool drain(int64_t drained[TOTAL_COUNT], _Atomic int64_t totals[TOTAL_COUNT])
{
    bool any = false;
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        drained[total] = LOAD(totals[total]) ? SWAP(totals[total], 0) : 0;
        any |= drained[total] != 0;
    }
    return any;
}

void tallies_write(const struct log *log, uint64_t now_ns)
{
    struct ledger *ledger = &log->run->ledger;
    int64_t totals[TOTAL_COUNT];
    for (size_t slot = 0; slot < TALLIES_MAX; slot++) {
        struct tally *tally = &ledger->tallies[slot];
        if (!LOAD(ledger->tally_keys[slot]) || !LOAD(tally->since_ns) ||
            !drain(totals, tally->totals))
            continue;
        struct place place;
        uint64_t program[COUNT_OF(tally->program)];
        place_load(&place, &tally->place);
        shared_copy(program, tally->program, sizeof program);
        json_summary(log, &place, (char *)program, totals,
                     excess(now_ns, SWAP(tally->since_ns, now_ns)));
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (drain(totals, ledger->others[kind]))
            json_summary(log, &(struct place){.host = OTHER, .kind = kind}, OTHER, totals, 0);
}
