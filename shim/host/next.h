/* The next definition of each libc function that is hooked: another preload's, or libc's own. */
#ifndef RETRYCAP_NEXT_H
#define RETRYCAP_NEXT_H

#include "base.h"

#include <dlfcn.h>

/* dlsym() frees the host's last dlerror() text and takes the loader's lock, so it must not run in
 * the middle of reporting an error, or in a thread that a dlopen() is waiting for. But each look-up
 * at load adds 0.6% to the start of every program. So the first group is looked up at load, the
 * second when any of it is first used or at the first dlopen(), and the third then or one by one.
 */
#define NEXT_AT_LOAD(X) X(read) X(write) X(close) X(socket) X(connect) X(send) X(sendto) X(writev)
#define NEXT_TOGETHER(X) \
    X(listen) X(getsockopt) X(readv) X(recv) X(recvfrom) X(recvmsg) X(sendmsg) X(getaddrinfo)
#define NEXT_SINGLY(X) X(_exit) X(_Exit) X(execve) X(execv) X(execvp) X(execvpe) X(dlopen)

#define NEXT_ID(name) NEXT_##name,
enum next { NEXT_AT_LOAD(NEXT_ID) NEXT_TOGETHER(NEXT_ID) NEXT_SINGLY(NEXT_ID) NEXT_COUNT };
#undef NEXT_ID

extern void *_Atomic next_functions[NEXT_COUNT];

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

#endif
