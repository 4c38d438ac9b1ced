/* No error stops a catch-all loop, and one that is refused in microseconds takes a whole core. But
 * a thread that gets other work done between refusals must not be slowed down. */
#include "thread.h"

#include "../hooks/socket/peer.h"
#include "sys.h"

#include <errno.h>

enum { PLAINLY_SPINNING = 10 };

#define PACE_NS (10 * MS_NS)
#define BACK_TO_BACK_NS (100 * MS_NS)

_Thread_local struct thread thread;

/* A blocking caller that has read from another socket is serving somebody. Files do not count: a
 * loop may well read its settings each time round. */
static bool has_served(struct caller caller)
{
    int saved = errno;
    struct stat status;
    bool served = thread.read_fd != caller.fd && sys_fstat(thread.read_fd, &status) &&
                  S_ISSOCK(status.st_mode);
    errno = saved;
    return served;
}

/* asyncio wakes itself with a byte on a socket pair, once for each name look-up or closed session.
 */
static bool has_read_nothing(struct caller caller)
{
    size_t wake_ups = caller.reconnects ? 3 : 1;
    return !thread.read_bytes ||
           (thread.read_bytes <= wake_ups && socket_tcp_state(thread.read_fd) == NOT_TCP);
}

static bool follows_last_refusal(struct caller caller, uint64_t now_ns)
{
    if (!thread.refused_ns || excess(now_ns, thread.refused_ns) > BACK_TO_BACK_NS)
        return false;
    if (caller.patience_ns)
        return thread.connects <= caller.reconnects && !has_served(caller);
    return thread.connects == caller.reconnects && caller.alone && has_read_nothing(caller) &&
           !thread.uncollected;
}

void pace_refusal(const struct attempt *attempt, struct caller caller)
{
    uint64_t now_ns = clock_now_ns();
    if (!follows_last_refusal(caller, now_ns))
        thread.refusals = 0;
    bool spinning = caller.patience_ns ? thread.refusals && attempt->verdict.refusals > 1
                                       : thread.refusals >= PLAINLY_SPINNING;
    if (spinning) {
        now_ns += caller.patience_ns ? min_u64(PACE_NS, caller.patience_ns / 2) : PACE_NS;
        clock_sleep_until(now_ns);
    }
    thread.refusals += thread.refusals < PLAINLY_SPINNING;
    thread.refused_ns = now_ns;
    thread.dialled_fd = -1;
    thread.read_fd = -1;
    thread.read_bytes = 0;
    thread.connects = 0;
    thread.uncollected = false;
}
