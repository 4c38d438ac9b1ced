/* Finds the real libcurl or libssl behind a hook. A process may hold several of each, some loaded
 * RTLD_LOCAL, and a call must reach the one that it would have reached without the shim. */
#ifndef RETRYCAP_LIBRARY_H
#define RETRYCAP_LIBRARY_H

#include "base.h"

/* One loaded library. It is kept loaded, and this is never freed. */
struct library {
    struct library *_Atomic next;
    struct library *next_unpinned;
    uintptr_t start;
    uintptr_t size;
    bool complete;     /* it has every function that is required */
    _Atomic int extra; /* for the family's hooks */
    void *functions[];
};

struct family {
    const char *marker;   /* a function that all members have, and that nobody hooks */
    const char *names;    /* of `functions`, each followed by a NUL */
    size_t required;      /* how many of them, from the first */
    const char *versions; /* the symbol versions that tell flavours apart, in the same form */
    struct library *_Atomic libraries;
    _Atomic size_t callers_seen;
    struct caller_cache {
        _Atomic uintptr_t start, size; /* of a calling object */
        struct library *_Atomic library;
        _Atomic uintptr_t check;
    } callers[16];
};

static inline bool library_holds(const struct library *library, const void *address)
{
    return (uintptr_t)address - library->start < library->size;
}

/* The member, among those already found, whose code or data is at the address; or NULL. */
static inline struct library *library_known_at(struct family *family, const void *address)
{
    struct library *library = atomic_load_explicit(&family->libraries, memory_order_acquire);
    while (library && !library_holds(library, address))
        library = atomic_load_explicit(&library->next, memory_order_acquire);
    return library;
}

/* The same among all that are loaded. */
struct library *library_at(struct family *family, const void *address);

/* The member that the code at `caller` is bound to; NULL only if none is loaded. */
struct library *library_for_caller(struct family *family, const void *caller);

/* After a dlopen(), other code may be at an address that has been seen. */
void library_forget_callers(void);

/* Around a dlclose(): keeps every library that has been found loaded. */
void library_pin_all(void);

extern struct family libcurls;

/* The first libcurl that was found, if the call comes from inside it. Nearly every process has just
 * the one, and it calls its own public functions several times in each transfer. */
static inline const struct library *calling_libcurl(const void *caller)
{
    const struct library *curl = atomic_load_explicit(&libcurls.libraries, memory_order_acquire);
    return curl && library_holds(curl, caller) ? curl : NULL;
}

/* A family lists its functions once, as X(name) X(name)..., and gets these from the list. */
#define LIBRARY_FUNCTION_ID(name) REAL_##name,
#define LIBRARY_FUNCTION_NAME(name) #name "\0"

#define REAL(library, name) ((__typeof__(&(name)))(library)->functions[REAL_##name])

#define CALLER __builtin_return_address(0)

#endif
