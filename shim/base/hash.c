#include "hash_avx2.h"

APART static uint64_t hash_long(const void *bytes, size_t length)
{
    return HAS_AVX2 ? hash_avx2(bytes, length) : XXH3_64bits(bytes, length);
}

/* Most URLs and header values are short enough for XXH3 to need no loop. */
APART FLAT uint64_t hash_bytes(const void *bytes, size_t length)
{
    return LIKELY(length <= 128) ? XXH3_64bits(bytes, length) : hash_long(bytes, length);
}

APART static void absorb(struct hasher *hasher)
{
    if (!hasher->streaming)
        XXH3_64bits_reset(&hasher->state);
    if (HAS_AVX2)
        hash_avx2_update(&hasher->state, hasher->piece, hasher->length);
    else
        XXH3_64bits_update(&hasher->state, hasher->piece, hasher->length);
    hasher->streaming = true;
    hasher->length = 0;
}

void hasher_absorb(struct hasher *hasher)
{
    if (hasher->length)
        absorb(hasher);
}

void hasher_add(struct hasher *hasher, const char *piece, size_t length)
{
    hasher_absorb(hasher);
    hasher->piece = piece;
    hasher->length = length;
}

APART static uint64_t digest(struct hasher *hasher)
{
    hasher_absorb(hasher);
    return XXH3_64bits_digest(&hasher->state);
}

uint64_t hasher_take(struct hasher *hasher)
{
    uint64_t hash = hasher->streaming ? digest(hasher)
                    : hasher->length  ? hash_bytes(hasher->piece, hasher->length)
                                      : XXH3_64bits("", 0);
    hasher_start(hasher);
    return hash;
}
