/* The next definition of each libc function that is hooked: another preload's, or libc's own. */
#ifndef RETRYCAP_NEXT_H
#define RETRYCAP_NEXT_H

#include "base.h"

#include <dlfcn.h>

/* clang-format off */
#define NEXT_FUNCTIONS(X) \
    X(read) X(readv) X(recv) X(recvfrom) X(recvmsg) X(write) X(writev) X(send) X(sendto) \
    X(sendmsg) X(socket) X(connect) X(listen) X(getsockopt) X(close) X(fdopen) X(getaddrinfo) \
    X(dlopen) X(dlclose) X(_exit) X(_Exit) X(execve) X(execv) X(execvp) X(execvpe)
/* clang-format on */

#define NEXT_ID(name) NEXT_##name,
enum next { NEXT_FUNCTIONS(NEXT_ID) NEXT_COUNT };
#undef NEXT_ID

extern void *_Atomic next_functions[NEXT_COUNT];

/* Finds all of them. Only a hook that is reached before the shim's constructor has to ask. */
void *next_resolve(enum next function);

static inline void *next_function(enum next function)
{
    void *found = LOAD(next_functions[function]);
    return LIKELY(found) ? found : next_resolve(function);
}

#define NEXT(name) ((__typeof__(&(name)))next_function(NEXT_##name))

/* NULL until it has been looked up. A hook that only jumps there needs no stack frame. */
#define NEXT_IF_KNOWN(name) ((__typeof__(&(name)))LOAD(next_functions[NEXT_##name]))

/* For a function that is rarely needed, and only where dlsym() is harmless. Importing it would cost
 * every program at load. */
#define LATE(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* The real call that a refusal stands in for is a cancellation point. Keeps errno. */
void next_cancellation_point(void);

#endif
