/* Each side waits for the other, but not for ever. Fork handlers that were registered before the
 * shim's run while the gate is shut, and may need a lock that a waiting thread holds. */
#include "fork_gate.h"

#include "thread.h"

enum { ENTRY_PATIENCE_MS = 250, FORK_PATIENCE_MS = 1000 };

static _Atomic int inside, waiting, forks;
static _Atomic bool stalled; /* waiting for this fork has been tried in vain */

COLD static bool await_none(const _Atomic int *count, int patience_ms)
{
    for (int tries = 0; atomic_load(count) > 0;)
        if (!clock_stand_by(&tries, patience_ms))
            return false;
    return true;
}

void fork_gate_enter(void)
{
    atomic_fetch_add(&inside, 1);
    while (UNLIKELY(atomic_load(&forks) > 0) && !thread.forking && !LOAD(stalled)) {
        atomic_fetch_add(&waiting, 1);
        atomic_fetch_sub(&inside, 1);
        if (!await_none(&forks, ENTRY_PATIENCE_MS))
            STORE(stalled, true);
        atomic_fetch_add(&inside, 1);
        atomic_fetch_sub(&waiting, 1);
    }
}

void fork_gate_leave(void)
{
    atomic_fetch_sub(&inside, 1);
}

void fork_gate_before_fork(void)
{
    thread.forking = true;
    await_none(&waiting, ENTRY_PATIENCE_MS); /* or constant forks would starve them */
    if (!atomic_fetch_add(&forks, 1))
        STORE(stalled, false);
    await_none(&inside, FORK_PATIENCE_MS);
}

void fork_gate_in_parent(void)
{
    atomic_fetch_sub(&forks, 1);
    thread.forking = false;
}

void fork_gate_in_child(void)
{
    atomic_store(&inside, 0);
    atomic_store(&waiting, 0);
    atomic_store(&forks, 0);
    thread.forking = false;
}
