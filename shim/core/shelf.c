/* Evicted banks, each cut down to one word. A program that goes round thousands of URLs comes back
 * to each long after its bank has made room for others, and without this every repeat after a
 * failure would be a retry. */
#include "parts.h"

enum { SHELF_WAYS = 4, BALANCE_BITS = 4, NAME_SHIFT = 32 };

#define BALANCE_MASK ((UINT64_C(1) << BALANCE_BITS) - 1)

/* From the top: half of the call's hash, the second of its last success, and the balance. */
static uint64_t word_of(uint64_t call, struct shelved bank)
{
    return call >> NAME_SHIFT << NAME_SHIFT |
           (uint32_t)(bank.banked_ns / SECOND_NS << BALANCE_BITS) | bank.balance;
}

static struct shelved bank_in(uint64_t word)
{
    return (struct shelved){.banked_ns = ((uint32_t)word >> BALANCE_BITS) * SECOND_NS,
                            .balance = word & BALANCE_MASK};
}

static bool names(uint64_t word, uint64_t call)
{
    return (word ^ call) >> NAME_SHIFT == 0;
}

/* The call's own place, or else the oldest that it could have. */
static _Atomic uint64_t *place_for(struct budget *budget, uint64_t call)
{
    _Atomic uint64_t *set = &budget->shelf[table_set(SHELF_MAX, SHELF_WAYS, call)];
    _Atomic uint64_t *oldest = set;
    for (_Atomic uint64_t *place = set; place < set + SHELF_WAYS; place++) {
        if (names(LOAD(*place), call))
            return place;
        if ((uint32_t)LOAD(*place) < (uint32_t)LOAD(*oldest))
            oldest = place;
    }
    return oldest;
}

void shelf_put(struct budget *budget, uint64_t call, struct shelved bank, uint64_t window_ns)
{
    _Atomic uint64_t *place = place_for(budget, call);
    uint64_t word = LOAD(*place);
    struct shelved earlier = bank_in(word);
    if (names(word, call) && excess(bank.banked_ns, earlier.banked_ns) < window_ns)
        bank.balance += earlier.balance;
    bank.balance = min_u64(bank.balance, SMALL_BANK);
    STORE(*place, word_of(call, bank));
}

APART bool shelf_has(struct budget *budget, uint64_t call)
{
    return names(LOAD(*place_for(budget, call)), call);
}

bool shelf_samples(uint64_t call)
{
    return table_set(SHELF_MAX, SHELF_WAYS, call) < SHELF_MAX / 64;
}

struct shelved shelf_take(struct budget *budget, uint64_t call)
{
    _Atomic uint64_t *place = place_for(budget, call);
    uint64_t word = LOAD(*place);
    return bank_in(names(word, call) && CAS(*place, &word, 0) ? word : 0);
}
