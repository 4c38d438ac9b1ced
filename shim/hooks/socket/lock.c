#include "lock.h"

#include "../../host/thread.h"
#include "clock.h"

enum { PREEMPTION_MS = 100, PATIENCE_MS = 1000, PID_BITS = 16 };

static uint64_t self(void)
{
    return (uint64_t)(uintptr_t)&thread << PID_BITS | (uint16_t)host.pid;
}

static bool take_from(struct lock *lock, uint64_t holder)
{
    return CAS(lock->holder, &holder, self());
}

/* From a holder that has gone in the middle of something. */
static bool take_over(struct lock *lock, uint64_t holder)
{
    bool taken = take_from(lock, holder);
    if (taken)
        STORE(lock->missed, true);
    return taken;
}

COLD static bool wait_for(struct lock *lock, int patience_ms)
{
    uint64_t holder = LOAD(lock->holder);
    bool stayed_in_parent = holder && (uint16_t)holder != (uint16_t)host.pid;
    if (stayed_in_parent && take_over(lock, holder))
        return true;
    for (int tries = 0; holder != self() && clock_stand_by(&tries, patience_ms);)
        if (take_from(lock, 0))
            return true;
    STORE(lock->missed, true);
    ADD(host.core.budget->unwatched, 1);
    return false;
}

/* A holder that has been given up on before is more likely gone than slow. */
COLD static bool wait_briefly(struct lock *lock)
{
    return wait_for(lock, LOAD(lock->missed) ? 0 : PREEMPTION_MS);
}

bool lock_take(struct lock *lock)
{
    return LIKELY(take_from(lock, 0)) || wait_briefly(lock);
}

bool lock_take_patiently(struct lock *lock)
{
    return take_from(lock, 0) || wait_for(lock, PATIENCE_MS);
}

bool lock_take_afresh(struct lock *lock)
{
    return LIKELY(take_from(lock, 0)) || take_over(lock, self()) || wait_briefly(lock);
}

bool lock_was_missed(struct lock *lock)
{
    return UNLIKELY(LOAD(lock->missed)) && SWAP(lock->missed, false);
}

void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->holder, 0, memory_order_release);
}
