#include "lock.h"

#include "../../host/thread.h"
#include "sys.h"

enum { YIELDS = 200, PATIENCE_MS = 1000, PID_BITS = 16 };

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
    for (int tries = 0; tries < YIELDS + patience_ms && holder != self(); tries++) {
        if (tries < YIELDS)
            syscall(SYS_sched_yield);
        else
            clock_sleep_until(clock_now_ns() + MS_NS);
        if (take_from(lock, 0))
            return true;
    }
    STORE(lock->missed, true);
    ADD(host.core.budget->unwatched, 1);
    return false;
}

bool lock_take(struct lock *lock)
{
    return LIKELY(take_from(lock, 0)) || wait_for(lock, 0);
}

bool lock_take_patiently(struct lock *lock)
{
    return take_from(lock, 0) || wait_for(lock, PATIENCE_MS);
}

bool lock_take_afresh(struct lock *lock)
{
    return LIKELY(take_from(lock, 0)) || take_over(lock, self()) || wait_for(lock, 0);
}

bool lock_was_missed(struct lock *lock)
{
    return UNLIKELY(LOAD(lock->missed)) && SWAP(lock->missed, false);
}

void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->holder, 0, memory_order_release);
}
