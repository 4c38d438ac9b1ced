/* XXH3 for large inputs, on x86-64 processors that have AVX2. The results are the same. */
#ifndef RETRYCAP_HASH_AVX2_H
#define RETRYCAP_HASH_AVX2_H

#include "hash.h"

/* glibc has already asked the processor, which is slow in a virtual machine. */
#if defined __x86_64__ && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#endif
#ifdef CPU_FEATURE_ACTIVE
#define HAS_AVX2 CPU_FEATURE_ACTIVE(AVX2)
#else
#define HAS_AVX2 false
#endif

uint64_t hash_avx2(const void *bytes, size_t length);
void hash_avx2_update(XXH3_state_t *state, const void *bytes, size_t length);

#endif
