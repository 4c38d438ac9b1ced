/* Hashing, on XXH3. */
#ifndef RETRYCAP_HASH_H
#define RETRYCAP_HASH_H

#include "span.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t length);

static inline uint64_t hash_span(struct span span)
{
    return hash_bytes(span.start, span_length(span));
}

/* The order matters. Never 0, so the result can be a table's key. */
static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    uint64_t words[2] = {first, second};
    uint64_t hash = XXH3_64bits(words, sizeof words);
    return hash ? hash : 1;
}

/* For a sum of hashes: the same one counts differently in each role, from 0 to 63. */
static inline uint64_t hash_in_role(uint64_t hash, unsigned role)
{
    return hash << role | hash >> (-role & 63);
}

/* hash_bytes() of something that may come in pieces. Most things come whole, which is far quicker
 * to hash, so the latest piece is only pointed to: it must last until the next call. */
struct hasher {
    XXH3_state_t state;
    bool streaming; /* `state` has the earlier pieces */
    const char *piece;
    size_t length;
};

static inline void hasher_start(struct hasher *hasher)
{
    hasher->streaming = false;
    hasher->length = 0;
}

/* Lets go of the latest piece. */
void hasher_absorb(struct hasher *hasher);

void hasher_add(struct hasher *hasher, const char *piece, size_t length);

/* Also starts again. */
uint64_t hasher_take(struct hasher *hasher);

#endif
