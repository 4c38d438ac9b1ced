/* Units, and the few one-liners that every module uses. */
#ifndef RETRYCAP_BASE_H
#define RETRYCAP_BASE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MS_NS UINT64_C(1000000)
#define SECOND_NS (1000 * MS_NS)
#define MINUTE_NS (60 * SECOND_NS)
#define NEVER UINT64_MAX
#define NO_LIMIT UINT32_MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Keeps a function that only failures reach out of the healthy path's code and stack frame. */
#define COLD __attribute__((cold, noinline))

/* A hook's healthy path, with all that it calls inlined but for what is COLD or APART. */
#define FLAT __attribute__((flatten))
#define APART __attribute__((noinline))

/* These give no ordering. A reader of two words must allow for any pair of their values. */
#define LOAD(word) atomic_load_explicit(&(word), memory_order_relaxed)
#define STORE(word, value) atomic_store_explicit(&(word), (value), memory_order_relaxed)
#define ADD(word, amount) atomic_fetch_add_explicit(&(word), (amount), memory_order_relaxed)
#define SWAP(word, value) atomic_exchange_explicit(&(word), (value), memory_order_relaxed)
#define CAS(word, expected, value) atomic_compare_exchange_strong(&(word), (expected), (value))

/* How often a compare-and-swap is tried. Each lost try means that somebody else got through. */
enum { CAS_TRIES = 4096 };

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* a - b, or 0 where b is the greater: another thread may have read the clock after this one. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* ASCII only, whatever the host's locale. */
static inline char lower_case(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter);
}

static inline bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

#endif
