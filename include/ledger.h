/* What a run's log has yet to write: totals by destination, and folded refusals. It lives in the
 * run's mapping, so whichever process comes by next can write out what a dead one left. */
#ifndef RETRYCAP_LEDGER_H
#define RETRYCAP_LEDGER_H

#include "budget.h"

enum { TALLIES_MAX = 256, FOLDS_MAX = 256 };

/* An attempt as the log shows it. */
struct record {
    uint64_t wall_ns;
    uint64_t call;
    uint64_t step;
    uint64_t duration_ns; /* of all `count` attempts */
    uint64_t span_ns;     /* from the first of them to the last */
    uint32_t count;
    uint32_t pid;
    bool amends; /* corrects the outcome of an attempt that has already ended */
    char program[PROGRAM_SIZE];
    struct verdict verdict;
    struct result result;
    struct subject subject; /* redacted */
};

enum total {
    TOTAL_CALLS,
    TOTAL_FIRST_ATTEMPT_SUCCESSES,
    TOTAL_RETRIES_SENT,
    TOTAL_RETRY_SUCCESSES,
    TOTAL_RETRIES_REFUSED,
    TOTAL_WOULD_REFUSE,
    TOTAL_COUNT
};

extern const char *const total_words[TOTAL_COUNT];

/* One program's attempts at one destination, since its last summary. */
struct tally {
    struct usage usage;
    _Atomic int64_t totals[TOTAL_COUNT];
    _Atomic uint64_t since_ns;
    _Atomic uint64_t program[PROGRAM_SIZE / 8];
    struct shared_place place;
};

struct fold {
    _Atomic uint32_t busy; /* nobody waits for it: who finds it taken writes a line instead */
    uint64_t began_ns;
    struct record record;
};

struct ledger {
    _Atomic uint64_t summary_due_ns;
    _Atomic uint64_t folds_due_ns; /* 0: nothing is folded */
    _Atomic uint64_t lines_held_back;
    struct bucket lines;                             /* limits the readable log */
    _Atomic int64_t others[KIND_COUNT][TOTAL_COUNT]; /* of evicted tallies */
    _Atomic uint64_t tally_keys[TALLIES_MAX];
    _Atomic uint64_t fold_keys[FOLDS_MAX];
    struct tally tallies[TALLIES_MAX];
    struct fold folds[FOLDS_MAX];
};

#endif
