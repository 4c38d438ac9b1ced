/* A lock that nobody waits long for, so it is safe in a signal handler. It is never taken from
 * another thread of this process, which may only be slow: whoever finds it busy for a tenth of a
 * second lets the call pass. It starts as zeros. */
#ifndef RETRYCAP_LOCK_H
#define RETRYCAP_LOCK_H

#include "base.h"

struct lock {
    _Atomic uint64_t holder; /* its thread, above the low bits of its pid; 0: none */
    _Atomic bool missed;     /* somebody has given up on it */
};

bool lock_take(struct lock *lock);

/* The same for a caller that may block. It waits up to a second. */
bool lock_take_patiently(struct lock *lock);

/* The same for a thread that has done with whatever it last took the lock for. If it still has the
 * lock, it left by a longjmp. */
bool lock_take_afresh(struct lock *lock);

/* For the holder: whether what the lock guards may have missed something. Says so only once. */
bool lock_was_missed(struct lock *lock);

void lock_release(struct lock *lock);

#endif
