/* A lock that nobody waits long for, so it is safe in a signal handler. It is taken from a holder
 * only if that is certain to have gone, by a fork or a longjmp; otherwise whoever finds it busy
 * lets the call pass. It starts as zeros. */
#ifndef RETRYCAP_LOCK_H
#define RETRYCAP_LOCK_H

#include "base.h"

struct lock {
    _Atomic uint64_t holder; /* where on a stack it is, above the low bits of its pid; 0: none */
    _Atomic bool missed;     /* somebody has given up on it */
};

bool lock_take(struct lock *lock);

/* The same for a caller that may block. It waits up to a second. */
bool lock_take_patiently(struct lock *lock);

/* For the holder: whether what the lock guards may have missed something. Says so only once. */
bool lock_was_missed(struct lock *lock);

void lock_release(struct lock *lock);

#endif
