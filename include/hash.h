/* Hashing, on XXH3. */
#ifndef RETRYCAP_HASH_H
#define RETRYCAP_HASH_H

#include "base.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t length);

/* The order matters. Never 0, so the result can be a table's key. */
static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    uint64_t words[2] = {first, second};
    uint64_t hash = XXH3_64bits(words, sizeof words);
    return hash ? hash : 1;
}

#endif
