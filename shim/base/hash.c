#include "hash.h"

APART static uint64_t hash_any(const void *bytes, size_t length)
{
    return XXH3_64bits(bytes, length);
}

/* Most URLs are in this range, for which XXH3 is short enough to inline. */
uint64_t hash_bytes(const void *bytes, size_t length)
{
    return LIKELY(length > 16 && length <= 128) ? XXH3_64bits(bytes, length)
                                                : hash_any(bytes, length);
}
