/* Each side waits for the other, but not for ever: it may be in a signal handler or a fork handler
 * that has interrupted the other. */
#include "fork_gate.h"

#include "clock.h"

enum { PATIENCE_MS = 250, TURNS = 3 };

static _Atomic int inside, waiting, forks;

COLD static void await_none(const _Atomic int *count)
{
    for (int tries = 0; atomic_load(count) > 0 && clock_stand_by(&tries, PATIENCE_MS);)
        continue;
}

void fork_gate_enter(void)
{
    atomic_fetch_add(&inside, 1);
    for (int turn = 0; turn < TURNS && UNLIKELY(atomic_load(&forks)); turn++) {
        atomic_fetch_add(&waiting, 1);
        atomic_fetch_sub(&inside, 1);
        await_none(&forks);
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
    await_none(&waiting); /* or constant forks would starve them */
    atomic_fetch_add(&forks, 1);
    await_none(&inside);
}

void fork_gate_in_parent(void)
{
    atomic_fetch_sub(&forks, 1);
}

void fork_gate_in_child(void)
{
    atomic_store(&inside, 0);
    atomic_store(&waiting, 0);
    atomic_store(&forks, 0);
}
