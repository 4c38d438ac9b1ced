#include "clock.h"

#include "sys.h"

#include <errno.h>

uint64_t clock_offset_ns;

void clock_leave_namespace(void)
{
    /* Its first line is "monotonic SECONDS NANOSECONDS". */
    char offsets[128];
    sys_read_file("/proc/self/timens_offsets", offsets, sizeof offsets);
    const char *cursor = offsets;
    bool behind = false;
    for (; *cursor && !is_digit(*cursor); cursor++)
        behind = *cursor == '-';
    uint64_t seconds_ns = scan_number(&cursor) * SECOND_NS;
    while (*cursor == ' ')
        cursor++;
    clock_offset_ns = (behind ? -seconds_ns : seconds_ns) + scan_number(&cursor);
}

bool clock_sleep_until(uint64_t until_ns)
{
    int saved = errno;
    uint64_t span_ns = excess(until_ns, clock_now_ns());
    struct timespec span = {(time_t)(span_ns / SECOND_NS), (long)(span_ns % SECOND_NS)};
    bool interrupted =
        span_ns && syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &span, NULL) && errno == EINTR;
    errno = saved;
    return !interrupted;
}

bool clock_stand_by(int *tries, int patience_ms)
{
    enum { YIELDS = 200 };
    if (*tries >= YIELDS + patience_ms)
        return false;
    if ((*tries)++ < YIELDS)
        syscall(SYS_sched_yield);
    else
        clock_sleep_until(clock_now_ns() + MS_NS);
    return true;
}
