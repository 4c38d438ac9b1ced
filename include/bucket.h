/* A token bucket that any number of threads and processes draw on without a lock. Its level is one
 * word, changed by compare-and-swap, so it never gives out more than burst + rate x time, and a
 * process that is killed or stopped at any point leaves it whole. All zeros is a bucket with no
 * terms, which gives nothing. Amounts are in thousandths of a token. */
#ifndef RETRYCAP_BUCKET_H
#define RETRYCAP_BUCKET_H

#include "base.h"

enum { TOKEN = 1000, BUCKET_TERMS_SLOTS = 8 };

struct terms {
    uint32_t per_minute_milli;
    uint32_t burst_milli;
};

struct bucket {
    _Atomic uint64_t spent; /* its low bits pick the slot of `terms` that it is measured by */
    _Atomic uint64_t terms[BUCKET_TERMS_SLOTS];
    _Atomic uint64_t claims; /* on slots of `terms`, by those who are retuning it */
};

static inline struct terms terms_of(uint32_t per_minute, uint32_t burst)
{
    return (struct terms){per_minute * TOKEN, burst * TOKEN};
}

static inline bool same_terms(struct terms a, struct terms b)
{
    return a.per_minute_milli == b.per_minute_milli && a.burst_milli == b.burst_milli;
}

struct terms bucket_terms(const struct bucket *bucket);
uint64_t bucket_level(const struct bucket *bucket, uint64_t now_ns);
bool bucket_is_full(const struct bucket *bucket, uint64_t now_ns);

/* The first terms fill the bucket. Later ones keep its level, cut to the new burst. */
void bucket_tune(struct bucket *bucket, struct terms terms, uint64_t now_ns);

/* The same, but only for a bucket that has never had terms. */
void bucket_start(struct bucket *bucket, struct terms terms, uint64_t now_ns);

/* Makes the level at `now_ns` exactly 0, even if that raises it. */
void bucket_empty(struct bucket *bucket, uint64_t now_ns);

/* Takes `amount` if at least `keep` is left afterwards. */
bool bucket_take(struct bucket *bucket, uint64_t amount, uint64_t keep, uint64_t now_ns);

/* Adds `amount`, up to the burst. */
void bucket_give(struct bucket *bucket, uint64_t amount, uint64_t now_ns);

/* How long until the level is `amount`, if nobody draws; or NEVER. */
uint64_t bucket_wait_ns(const struct bucket *bucket, uint64_t amount, uint64_t now_ns);

/* How long the refill takes to add `amount`; or NEVER. */
uint64_t terms_refill_ns(struct terms terms, uint64_t amount);

#endif
