/* The next definition of each libc function that is hooked: another preload's, or libc's own. */
#ifndef RETRYCAP_NEXT_H
#define RETRYCAP_NEXT_H

#include "base.h"

/* Looked up at load. dlsym() frees the host's last dlerror() text and takes the loader's lock, so
 * it must not run inside a write() or a signal handler. */
#define NEXT_AT_LOAD(X) X(read) X(write) X(close) X(connect) X(send) X(sendto) X(writev) X(recv)

/* Looked up together, when the program first uses one of them. */
#define NEXT_LATER(X) \
    X(socket) \
    X(listen) X(getsockopt) X(readv) X(recvfrom) X(recvmsg) X(sendmsg) X(getaddrinfo) X(dlopen) \
        X(_exit) X(_Exit) X(execve) X(execv) X(execvp) X(execvpe) X(__read_chk) X(__recv_chk) \
            X(__recvfrom_chk)

#define NEXT_ID(name) NEXT_##name,
enum next { NEXT_AT_LOAD(NEXT_ID) NEXT_LATER(NEXT_ID) NEXT_COUNT };
#undef NEXT_ID

extern void *_Atomic next_functions[NEXT_COUNT];

void *next_resolve(enum next function);

static inline void *next_function(enum next function)
{
    void *found = LOAD(next_functions[function]);
    return LIKELY(found) ? found : next_resolve(function);
}

#define NEXT(name) ((__typeof__(&(name)))next_function(NEXT_##name))

#endif
