#include "lock.h"

#include "../../host/host.h"
#include "sys.h"

enum { YIELDS = 200, PATIENCE_MS = 1000, PID_BITS = 16 };

/* A holder this near the taker's frame is on the same stack, and is not one that the taker has
 * interrupted as a signal handler: the kernel puts more than that between them. So it has jumped
 * away. */
enum { NEAR_BYTES_BELOW = 2048, NEAR_BYTES_ABOVE = 512 };

#define SELF ((uint64_t)(uintptr_t)__builtin_frame_address(0) << PID_BITS | (uint16_t)host.pid)

static bool has_gone(uint64_t holder, uint64_t self)
{
    bool left_in_parent = (uint16_t)holder != (uint16_t)self;
    int64_t bytes_above = (int64_t)(holder - self) / (1 << PID_BITS);
    return left_in_parent || (bytes_above > -NEAR_BYTES_BELOW && bytes_above < NEAR_BYTES_ABOVE);
}

static bool take_from(struct lock *lock, uint64_t holder, uint64_t self)
{
    return CAS(lock->holder, &holder, self);
}

COLD static bool wait_for(struct lock *lock, uint64_t self, int patience_ms)
{
    uint64_t holder = LOAD(lock->holder);
    if (holder && has_gone(holder, self) && take_from(lock, holder, self)) {
        STORE(lock->missed, true);
        return true;
    }
    for (int tries = 0; tries < YIELDS + patience_ms; tries++) {
        if (tries < YIELDS)
            syscall(SYS_sched_yield);
        else
            clock_sleep_until(clock_now_ns() + MS_NS);
        if (take_from(lock, 0, self))
            return true;
    }
    STORE(lock->missed, true);
    ADD(host.core.budget->unwatched, 1);
    return false;
}

bool lock_take(struct lock *lock)
{
    return LIKELY(take_from(lock, 0, SELF)) || wait_for(lock, SELF, 0);
}

bool lock_take_patiently(struct lock *lock)
{
    return take_from(lock, 0, SELF) || wait_for(lock, SELF, PATIENCE_MS);
}

bool lock_was_missed(struct lock *lock)
{
    return UNLIKELY(LOAD(lock->missed)) && SWAP(lock->missed, false);
}

void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->holder, 0, memory_order_release);
}
