/* The clocks. Reading one makes no system call where the kernel has a vDSO. */
#ifndef RETRYCAP_CLOCK_H
#define RETRYCAP_CLOCK_H

#include "base.h"

#include <time.h>

extern uint64_t clock_offset_ns;

static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec;
}

/* The time that state is kept in. */
static inline uint64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC) - clock_offset_ns;
}

/* Since 1970. */
static inline uint64_t clock_wall_ns(void)
{
    return clock_read_ns(CLOCK_REALTIME);
}

/* Makes clock_now_ns() agree with processes in other time namespaces. Mapping a state file does
 * this. */
void clock_leave_namespace(void);

/* False if a signal handler cut it short. Not a cancellation point. Keeps errno. */
bool clock_sleep_until(uint64_t until_ns);

/* One step in waiting for another thread, which may have lost its core: a yield at first, and then
 * a millisecond's sleep. `tries` starts at 0. False, with no wait, once `patience_ms` is used up.
 */
bool clock_stand_by(int *tries, int patience_ms);

#endif
