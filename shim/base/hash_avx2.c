/* xxHash picks its vectors when it is compiled, so the Makefile gives this one file -mavx2. */
#include "hash_avx2.h"

uint64_t hash_avx2(const void *bytes, size_t length)
{
    return XXH3_64bits(bytes, length);
}

void hash_avx2_update(XXH3_state_t *state, const void *bytes, size_t length)
{
    XXH3_64bits_update(state, bytes, length);
}
