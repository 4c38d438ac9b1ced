/* Everything that the processes on one budget share. It is fixed in size, holds no pointers and
 * starts as zeros. Any member may die or stop between any two writes, so nothing here is a lock,
 * and no index or length is taken from it unchecked. */
#ifndef RETRYCAP_BUDGET_H
#define RETRYCAP_BUDGET_H

#include "attempt.h"
#include "bucket.h"
#include "table.h"

enum {
    BANKS_MAX = 2048,
    SHELF_MAX = 32768,
    CALLS_MAX = 2048,
    SERIES_MAX = 2048,
    DESTINATIONS_MAX = 512,
    PROCESSES_MAX = SERIES_MAX, /* each job retry is a new process, and must find the last */
    SECTION_BUDGETS_MAX = 4 * SECTIONS_MAX,
    ANCESTRY_MAX = 24,
    FLEET_ERROR_SIZE = 200,
    FLEET_ANSWERS_MAX = 8,
};

/* The free repeats that a call's successes have earned. */
struct bank {
    _Atomic uint64_t banked_ns;
    _Atomic uint64_t second_began_ns;
    _Atomic uint32_t this_second; /* successes */
    _Atomic uint32_t last_second;
    _Atomic uint32_t balance;
    _Atomic uint32_t peak;       /* the balance at the last success */
    _Atomic uint64_t falls_back; /* its "successes" are connects that another address made good */
};

/* A call that has failed. */
struct call {
    struct usage usage;
    _Atomic uint64_t failed_ns;
    _Atomic uint64_t ended_ns;     /* by a success: failures up to then are void */
    _Atomic uint64_t connected_ns; /* a connect succeeded, but the last one was taken back */
    _Atomic uint32_t sent;
    _Atomic uint32_t taken_back;
};

/* One process's attempts at a failing call. A job retry moves it to the new process. */
struct series {
    struct usage usage; /* its repeats are the depth of the last attempt */
    _Atomic uint64_t process;
    _Atomic uint64_t failed_ns;
    _Atomic uint64_t quiet_ns; /* its last outcome, or the last lapse of a layer's refusals */
    _Atomic uint64_t told[2];  /* callers that were given a time to come back: see waits.c */
    _Atomic uint64_t streaks;  /* refusals in a row, four bits to a layer */
    _Atomic uint32_t kin;      /* equal for one call, program and arguments */
    _Atomic uint32_t step;
    _Atomic uint32_t id;
    _Atomic uint32_t last_key;    /* idempotency keys */
    _Atomic uint32_t applied_key; /* of the first attempt that may have been applied */
    _Atomic uint32_t inner_retries[LAYER_JOB - 1];
    _Atomic uint32_t job_retries[JOB_LAYERS_MAX]; /* the layer's rank << 24 | its retries */
    _Atomic uint32_t refusals;
    _Atomic uint16_t error_number;
    _Atomic uint8_t outcome;
    _Atomic uint8_t maybe_applied;
    _Atomic uint8_t outermost; /* the rank of the outermost layer that has retried */
    _Atomic uint8_t sent;      /* retries, for backoff; stops at its maximum */
};

enum counter {
    COUNTER_FIRST_ATTEMPTS,
    COUNTER_FAILURES,
    COUNTER_RETRIES_SENT, /* those that observe mode would refuse are among them */
    COUNTER_REFUSED,
    COUNTER_WOULD_REFUSE,
    COUNTER_COUNT
};

/* A struct place that can be read while it is being replaced. */
struct shared_place {
    _Atomic uint64_t words[(sizeof(struct place) + 7) / 8];
};

struct destination {
    struct usage usage;
    _Atomic uint64_t active_ns; /* an attempt was sent, or ended */
    _Atomic int32_t in_flight;
    _Atomic uint32_t earned_milli;
    _Atomic uint32_t failures_in_a_row;
    _Atomic uint32_t error_number;
    _Atomic uint64_t counters[COUNTER_COUNT];
    _Atomic uint64_t failed_ns;
    _Atomic uint64_t breaker_until_ns; /* the next probe of an open breaker; 0: closed */
    _Atomic uint64_t retried_ns;
    _Atomic uint64_t turn_until_ns; /* a retry that was held back is under way */
    _Atomic uint32_t drain_round;   /* the reserve's round in which it took `drained` tokens */
    _Atomic uint32_t drained;
    struct shared_place place;
};

/* Where a process that failed stood in the process tree. */
struct ancestry {
    struct usage usage;
    _Atomic uint64_t started;
    _Atomic uint32_t pid;
    _Atomic uint32_t pid_space;
    _Atomic uint32_t depth;
    _Atomic uint32_t ids[ANCESTRY_MAX];
};

struct section_budget {
    struct usage usage;
    struct bucket bucket;
};

/* What `retrycap fleet` last learnt, for other subcommands and for its own next start. */
struct fleet_board {
    _Atomic uint64_t running_until_ns;
    _Atomic uint64_t server; /* a hash of Redis's address */
    _Atomic uint64_t heard_ns;
    _Atomic uint64_t heard_server_ms; /* the same moment on Redis's clock */
    _Atomic uint64_t terms_server_ms; /* when the rate and burst were set */
    _Atomic uint64_t tokens_milli;
    _Atomic uint32_t retries_per_minute;
    _Atomic uint32_t burst;
    _Atomic uint32_t members;
    _Atomic uint32_t missing;
    _Atomic uint64_t order; /* see tools/fleet/orders.c */
    _Atomic uint32_t orders;
    _Atomic uint32_t answers[FLEET_ANSWERS_MAX];
    _Atomic uint64_t error_ns;
    _Atomic char error[FLEET_ERROR_SIZE];
};

/* All zeros unless the budget is in a fleet. Then its bucket has no rate: it holds the tokens that
 * the fleet process has leased. That process keeps putting off the moment at which `share` starts
 * to refill, so the machine falls back to its share with nobody there to tell it. */
struct fleet_tie {
    _Atomic uint64_t linked_until_ns; /* that moment; 0: in no fleet */
    _Atomic uint64_t wanted_ns;       /* a retry last found the lease too small */
    _Atomic uint64_t next_lease_ns;   /* when more is expected; may be NEVER */
    struct bucket share;
    struct fleet_board board; /* the shim never reads it */
};

struct budget {
    uint64_t salt;
    _Atomic uint64_t failing_until_ns; /* after this no call is failing: saves a look-up */
    _Atomic uint64_t mode_set_ns;
    _Atomic uint32_t mode_override; /* 1 + enum mode, by `retrycap set`; 0: none */
    _Atomic uint32_t dry;           /* from running dry until full again */
    _Atomic uint32_t round;         /* counts the times that it was found full */
    _Atomic uint32_t goes_round;    /* calls recur after their banks were evicted: see bank.c */
    _Atomic uint64_t serial;
    _Atomic uint64_t asked_terms;             /* what the newest member's settings said */
    _Atomic uint64_t counters[COUNTER_COUNT]; /* first attempts: of evicted destinations only */
    _Atomic uint64_t lost_records;
    _Atomic uint64_t unwatched; /* attempts that passed unseen because something in here failed */
    struct bucket bucket;
    struct fleet_tie fleet;

    _Atomic uint64_t destination_keys[DESTINATIONS_MAX];
    _Atomic uint64_t bank_keys[BANKS_MAX];
    _Atomic uint64_t call_keys[CALLS_MAX];
    _Atomic uint64_t series_keys[SERIES_MAX];
    _Atomic uint64_t process_keys[PROCESSES_MAX];
    _Atomic uint64_t section_keys[SECTION_BUDGETS_MAX];
    struct destination destinations[DESTINATIONS_MAX];
    struct bank banks[BANKS_MAX];
    _Atomic uint64_t shelf[SHELF_MAX]; /* evicted banks: see shelf.c */
    struct call calls[CALLS_MAX];
    struct series series[SERIES_MAX];
    struct ancestry processes[PROCESSES_MAX];
    struct section_budget sections[SECTION_BUDGETS_MAX];
};

/* What belongs to one run, whichever budget it draws on. */
struct run {
    uint64_t id;
    uint64_t started_ns;
    _Atomic uint32_t allowance_spent;
    _Atomic uint32_t max_depth;
    _Atomic uint64_t counters[COUNTER_COUNT]; /* but for first attempts */
    _Atomic uint64_t refusals[REASON_COUNT];  /* made or predicted */
};

static inline struct terms policy_terms(const struct policy *policy)
{
    return terms_of(policy->retries_per_minute, policy->burst);
}

/* Applies a joining member's rate and burst. A new budget takes them. One that is in use takes
 * them only if they were given and differ from the last member's, and gains no token by it. One
 * that is in a fleet only notes them. */
void budget_join(struct budget *budget, const struct settings *settings, uint64_t now_ns);

/* The rate and burst that budget_join() last noted. */
struct terms budget_asked_terms(const struct budget *budget);

/* What is now kept for destinations that did not drain the budget. */
uint64_t budget_reserve_milli(const struct budget *budget, uint64_t now_ns);

/* The budget has been found full: the reserve is open to all again. */
void budget_note_full(struct budget *budget);

void breaker_close(struct destination *destination);

static inline bool budget_in_fleet(const struct budget *budget)
{
    return LOAD(budget->fleet.linked_until_ns) != 0;
}

void place_store(struct shared_place *shared, const struct place *place);

/* The copy's host always ends in a NUL, and its kind is valid. */
void place_load(struct place *place, const struct shared_place *shared);

#endif
