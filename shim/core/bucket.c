/* The level is the difference of two counts: what the rate has minted since time 0, which follows
 * from the clock, and what has been spent or has overflowed. Both wrap around together. */
#include "bucket.h"

enum { SLOT_BITS = 3 };
_Static_assert(BUCKET_TERMS_SLOTS == 1 << SLOT_BITS, "the word's low bits index the terms");

/* The top bits of `claims` mark the slots that are being filled. The rest is the second of the
 * latest claim. */
enum { CLAIMS_SHIFT = 64 - BUCKET_TERMS_SLOTS, ABANDONED_AFTER_S = 10 };
#define ALL_SLOTS (UINT64_MAX << CLAIMS_SHIFT)

/* A longer debt than this is damage, and a retune forgives it. */
#define STALEST_NS (60 * MINUTE_NS)

__extension__ typedef unsigned __int128 wide;

struct reading {
    uint64_t word;
    uint64_t slot;
    struct terms terms;
    int64_t level; /* below 0 if another thread drew with a later time */
};

static uint64_t minted(struct terms terms, uint64_t now_ns)
{
    return (uint64_t)((wide)now_ns * terms.per_minute_milli / MINUTE_NS);
}

static uint64_t word_for(uint64_t slot, struct terms terms, int64_t level, uint64_t now_ns)
{
    return (minted(terms, now_ns) - (uint64_t)level) << SLOT_BITS | slot;
}

static struct terms terms_in(const struct bucket *bucket, uint64_t word)
{
    uint64_t terms = atomic_load(&bucket->terms[word % BUCKET_TERMS_SLOTS]);
    return (struct terms){(uint32_t)(terms >> 32), (uint32_t)terms};
}

static struct reading read_bucket(const struct bucket *bucket, uint64_t now_ns)
{
    struct reading reading = {.word = atomic_load(&bucket->spent)};
    /* Once the word has moved on, its slot may hold other terms. */
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        uint64_t word = reading.word;
        reading.terms = terms_in(bucket, word);
        reading.word = atomic_load(&bucket->spent);
        if (reading.word == word)
            break;
    }
    reading.slot = reading.word % BUCKET_TERMS_SLOTS;
    uint64_t empty = word_for(reading.slot, reading.terms, 0, now_ns);
    reading.level = (int64_t)(empty - reading.word) / BUCKET_TERMS_SLOTS;
    if (reading.level > reading.terms.burst_milli)
        reading.level = reading.terms.burst_milli;
    return reading;
}

static bool set_level(struct bucket *bucket, struct reading *from, int64_t level, uint64_t now_ns)
{
    return CAS(bucket->spent, &from->word, word_for(from->slot, from->terms, level, now_ns));
}

struct terms bucket_terms(const struct bucket *bucket)
{
    return terms_in(bucket, atomic_load(&bucket->spent));
}

uint64_t bucket_level(const struct bucket *bucket, uint64_t now_ns)
{
    int64_t level = read_bucket(bucket, now_ns).level;
    return level > 0 ? (uint64_t)level : 0;
}

static uint64_t slot_in_use(const struct bucket *bucket)
{
    return atomic_load(&bucket->spent) % BUCKET_TERMS_SLOTS;
}

static uint64_t slot_bit(uint64_t slot)
{
    return UINT64_C(1) << (CLAIMS_SHIFT + slot);
}

static void release_slot(struct bucket *bucket, uint64_t slot)
{
    atomic_fetch_and(&bucket->claims, ~slot_bit(slot));
}

/* A slot that is not in use, and that only the caller may fill and put to use; or 0, which is left
 * to a bucket that has never had terms. The claims of callers that were killed are dropped only
 * when no slot has been free for a long time, because a caller that is merely slow looks the same.
 */
static uint64_t claim_slot(struct bucket *bucket, uint64_t now_ns)
{
    uint64_t now_s = now_ns / SECOND_NS;
    uint64_t claims = atomic_load(&bucket->claims);
    uint64_t in_use = slot_bit(slot_in_use(bucket));
    uint64_t vacant = ALL_SLOTS & ~(claims | slot_bit(0) | in_use);
    if (!vacant) {
        if (excess(now_s, claims & ~ALL_SLOTS) > ABANDONED_AFTER_S)
            CAS(bucket->claims, &claims, 0);
        return 0;
    }
    /* In turn, so that a reader who stalls does not soon find the same word with other terms. */
    uint64_t later = vacant & -in_use;
    uint64_t slot = (uint64_t)__builtin_ctzll(later ? later : vacant) - CLAIMS_SHIFT;
    if (!CAS(bucket->claims, &claims, (claims & ALL_SLOTS) | slot_bit(slot) | now_s))
        return 0;
    /* Another caller may have claimed, used and released it since it was seen vacant. */
    if (slot != slot_in_use(bucket))
        return slot;
    release_slot(bucket, slot);
    return 0;
}

/* A level below 0 shows that the caller's time is stale. New terms then start when the refill has
 * made that good, or else the refill since would be paid twice. */
static uint64_t retuned(const struct reading *from, uint64_t slot, struct terms terms,
                        uint64_t now_ns)
{
    if (!from->slot || from->level > terms.burst_milli)
        return word_for(slot, terms, terms.burst_milli, now_ns);
    if (from->level >= 0)
        return word_for(slot, terms, from->level, now_ns);
    uint64_t stale_ns = terms_refill_ns(from->terms, (uint64_t)-from->level);
    return word_for(slot, terms, 0, now_ns + (stale_ns > STALEST_NS ? 0 : stale_ns));
}

enum occasion { ONLY_FIRST_TERMS, ANY_TERMS };

static void tune(struct bucket *bucket, struct terms terms, enum occasion occasion, uint64_t now_ns)
{
    uint64_t slot = 0;
    for (int tries = 0; !slot && tries < CAS_TRIES; tries++)
        slot = claim_slot(bucket, now_ns);
    if (!slot)
        return;
    atomic_store(&bucket->terms[slot], (uint64_t)terms.per_minute_milli << 32 | terms.burst_milli);
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        struct reading reading = read_bucket(bucket, now_ns);
        if ((reading.slot && occasion == ONLY_FIRST_TERMS) ||
            CAS(bucket->spent, &reading.word, retuned(&reading, slot, terms, now_ns)))
            break;
    }
    release_slot(bucket, slot);
}

void bucket_tune(struct bucket *bucket, struct terms terms, uint64_t now_ns)
{
    tune(bucket, terms, ANY_TERMS, now_ns);
}

void bucket_start(struct bucket *bucket, struct terms terms, uint64_t now_ns)
{
    if (!slot_in_use(bucket))
        tune(bucket, terms, ONLY_FIRST_TERMS, now_ns);
}

void bucket_empty(struct bucket *bucket, uint64_t now_ns)
{
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        struct reading reading = read_bucket(bucket, now_ns);
        if (set_level(bucket, &reading, 0, now_ns))
            return;
    }
}

bool bucket_take(struct bucket *bucket, uint64_t amount, uint64_t keep, uint64_t now_ns)
{
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        struct reading reading = read_bucket(bucket, now_ns);
        if (reading.level < (int64_t)(amount + keep))
            return false;
        if (set_level(bucket, &reading, reading.level - (int64_t)amount, now_ns))
            return true;
    }
    return false;
}

void bucket_give(struct bucket *bucket, uint64_t amount, uint64_t now_ns)
{
    for (int tries = 0; tries < CAS_TRIES; tries++) {
        struct reading reading = read_bucket(bucket, now_ns);
        uint64_t room = (uint64_t)(reading.terms.burst_milli - reading.level);
        if (set_level(bucket, &reading, reading.level + (int64_t)min_u64(amount, room), now_ns))
            return;
    }
}

uint64_t terms_refill_ns(struct terms terms, uint64_t amount)
{
    if (!terms.per_minute_milli)
        return NEVER;
    wide refill_ns =
        ((wide)amount * MINUTE_NS + terms.per_minute_milli - 1) / terms.per_minute_milli;
    return refill_ns < NEVER ? (uint64_t)refill_ns : NEVER;
}

uint64_t bucket_wait_ns(const struct bucket *bucket, uint64_t amount, uint64_t now_ns)
{
    struct reading reading = read_bucket(bucket, now_ns);
    if (reading.level >= (int64_t)amount)
        return 0;
    if (amount > reading.terms.burst_milli)
        return NEVER;
    return terms_refill_ns(reading.terms, amount - (uint64_t)reading.level);
}

bool bucket_is_full(const struct bucket *bucket, uint64_t now_ns)
{
    struct reading reading = read_bucket(bucket, now_ns);
    return !reading.terms.burst_milli || reading.level >= reading.terms.burst_milli;
}
