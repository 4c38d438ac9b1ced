/* Drives the core as hooks would, in simulated time and with simulated processes. Nothing here
 * reads a clock, so a test gives the same result on every run. */
#ifndef RETRYCAP_TESTS_SIM_H
#define RETRYCAP_TESTS_SIM_H

#include "core.h"

struct process {
    struct core core;
    struct lineage lineage;
};

struct sim {
    struct settings settings;
    struct budget budget;
    struct run run;
    struct process main; /* a child of init */
    uint64_t now_ns;
};

extern struct sim sim;

/* One attempt. All zeros is the main process's GET of one URL at "api", from an event loop. */
struct ask {
    struct process *by;
    const char *host;
    uint64_t url;
    enum kind kind;
    struct facts facts; /* but for the identity */
    uint64_t patience_ns;
};

#define ASK(...) ((struct ask){__VA_ARGS__})
#define PLAIN ASK(0)
#define SAME_HANDLE ASK(.facts.same_handle = true)
#define BLOCKING ASK(.patience_ns = NEVER)

#define ENDS(...) ((struct result){.outcome = __VA_ARGS__})
#define SUCCESS ENDS(OUTCOME_SUCCESS)
#define FAILURE ENDS(OUTCOME_TRANSIENT)
#define THROTTLED(wait_ns) ENDS(OUTCOME_THROTTLED, .retry_after_ns = (wait_ns))

/* Settings that leave nothing but the bucket. */
#define PLAIN_BUCKET "retry_ratio = 0\nfree_repeats = 0\nprobe_interval = 0\n"

/* Starts afresh, with these lines as the [retrycap] section. Aborts if they are wrong. */
void sim_start(const char *format, ...) __attribute__((format(printf, 1, 2)));

void sim_pass(uint64_t span_ns);

/* Makes `child` a new process, a little later. `command` stands for program and arguments. */
void sim_spawn(struct process *child, const struct process *parent, const char *command);
void sim_exit(const struct process *process);

struct core *sim_core(struct ask ask);

/* Returns 0 if the attempt has its verdict, or else when core_judge() wants to be asked again. */
uint64_t sim_open(struct attempt *attempt, struct ask ask);

/* An attempt with its verdict, after whatever wait it was given. */
struct attempt sim_begin(struct ask ask);

/* A whole attempt, which takes a microsecond and, if it is sent, ends in `result`. */
struct verdict sim_try(struct ask ask, struct result result);

/* How many of `count` attempts in a row are sent. */
unsigned sim_repeat(unsigned count, struct ask ask, struct result result);

/* Whole tokens in the general bucket. */
uint64_t sim_tokens(void);

/* A number from 0 to limit - 1, from the stream that `seed` stands for. */
uint64_t sim_random(uint64_t *seed, uint64_t limit);

#endif
