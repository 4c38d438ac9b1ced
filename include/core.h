/* Decides which attempts are retries, and which retries go. It does no I/O, reads no clock, takes
 * no lock and allocates nothing, so it runs in a signal handler as well as in simulated time.
 *
 * The life of an attempt:
 *
 *     core_aim(core, &attempt, ...);          once per destination
 *     attempt.facts = ...;
 *     if (!core_begin(core, &attempt, now))   a healthy call stops here
 *         while ((until = core_judge(core, &attempt, patience, now)))
 *             sleep until `until`;
 *     if (attempt.verdict.decision != DECISION_REFUSED) {
 *         make the real call;
 *         core_settle(core, &attempt, &result, now);
 *     }
 *
 * Times are in nanoseconds, on any clock that all members of the budget share; they are never 0. */
#ifndef RETRYCAP_CORE_H
#define RETRYCAP_CORE_H

#include "budget.h"

struct ancestor {
    uint32_t id;         /* differs between any two processes, even with one pid */
    uint64_t started_ns; /* no later than this */
    char program[16];
};

/* A process and those above it. */
struct lineage {
    uint64_t command; /* a hash of its program and arguments */
    uint64_t started; /* with pid and pid_space, what has_exited() is asked about */
    uint32_t pid;
    uint32_t pid_space;
    uint32_t depth;                          /* 0: unknown, so it is nobody's job retry */
    struct ancestor ancestors[ANCESTRY_MAX]; /* the root first, the process itself last */
};

/* One process's view of a budget. */
struct core {
    struct budget *budget;
    struct run *run;
    const struct settings *settings;
    uint64_t process;     /* not 0, and different for every process on the budget */
    uint64_t born_ns;     /* when this program was loaded or forked */
    uint64_t deadline_ns; /* on the clock; or NEVER */
    _Atomic uint64_t steps;

    /* Asked only when a call fails. The lineage may be built in `scratch`. */
    const struct lineage *(*lineage)(const struct core *core, struct lineage *scratch);
    bool (*has_exited)(const struct core *core, uint32_t pid, uint32_t pid_space, uint64_t started);

    _Atomic uint64_t section_cache[DESTINATIONS_MAX]; /* starts as zeros */
};

struct attempt {
    /* Set by core_aim(), and good for any number of attempts. */
    const struct policy *policy;
    const struct section *section; /* or NULL */
    uint64_t destination_key;
    size_t destination; /* its slot when last seen */

    struct facts facts; /* set by the hook */

    /* Set by the core. */
    uint64_t call;
    uint64_t salted_identity; /* the one that `call` was made from */
    uint64_t process;
    uint64_t step;
    uint64_t began_ns;
    uint64_t release_ns;   /* the end of the wait that was chosen for it */
    uint64_t wait_ends_ns; /* after this it no longer waits for its turn */
    uint64_t told;         /* the time that its last attempt was given, as waits.c packs it */
    uint64_t turn_ns;      /* what it wrote into its destination's turn */
    uint32_t banked;       /* what its success added, in case that is taken back */
    uint32_t earned_milli;
    enum stage { STAGE_PLAIN, STAGE_NEW, STAGE_BACKING_OFF, STAGE_HELD, STAGE_JUDGED } stage;
    bool unproven; /* its success counts only after core_confirm() */
    bool silent;   /* a failure that is expected to end in fallback, and is not worth a record */

    /* For a healthy call only `decision` and `depth` are set, until it fails. */
    struct verdict verdict;

    struct subject subject; /* the hook sets method and path, core_aim() the place */
};

/* Points the attempt at a destination, and finds the policy for it. */
void core_aim(struct core *core, struct attempt *attempt, enum kind kind, const char *host,
              size_t host_length, uint16_t port);

/* The mode that applies to the attempt's destination now. Hooks leave MODE_OFF alone. */
static inline enum mode core_mode(const struct core *core, const struct attempt *attempt)
{
    uint32_t override = LOAD(core->budget->mode_override);
    enum mode own = attempt->policy->mode;
    if (LIKELY(!override) || override > 1 + MODE_ENFORCE)
        return own;
    /* A section that is milder than the general settings stays so, and so does a run that has asked
     * for a milder mode since. */
    enum mode set = (enum mode)(override - 1);
    bool spared = own < core->settings->general.mode ||
                  core->run->started_ns > LOAD(core->budget->mode_set_ns);
    return spared && own < set ? own : set;
}

/* True if this is plainly a first attempt, which is now under way. False if it needs
 * core_judge(); nothing has been changed then, so the hook may still drop it. */
bool core_begin(struct core *core, struct attempt *attempt, uint64_t now_ns);

/* Returns 0 once attempt->verdict is final, or else a time at which to ask again. `patience_ns` is
 * how long the caller can be kept waiting: 0 in an event loop, else its time-out or NEVER.
 * Asking again with 0 ends a wait. */
uint64_t core_judge(struct core *core, struct attempt *attempt, uint64_t patience_ns,
                    uint64_t now_ns);

/* Ends an attempt that was sent. */
void core_settle(struct core *core, struct attempt *attempt, const struct result *result,
                 uint64_t now_ns);

/* core_settle() with OUTCOME_SUCCESS, for an attempt that core_begin() passed. */
void core_succeed(struct core *core, struct attempt *attempt, uint64_t now_ns);

/* Turns a settled attempt into libcurl's re-send of it, and judges that. */
void core_resend(struct core *core, struct attempt *attempt, uint64_t now_ns);

/* Whether core_resend() might refuse. Only then is it worth finding out that a request was never
 * delivered. */
bool core_guards_resend(const struct attempt *attempt);

/* Marks a request that was seen outside libcurl if it is only to be observed. `listens` says
 * whether the process listens on TCP, and is asked only if that matters. */
void core_spare_socket_request(struct attempt *attempt, bool (*listens)(void));

/* A connection that lasts this long was a success, even if the peer never sends a byte. */
#define PROVEN_AFTER_NS SECOND_NS

/* A provisional success has held: the peer has sent its first byte. */
void core_confirm(struct core *core, struct attempt *attempt, uint64_t now_ns);

/* Replaces a settled attempt's success, and all that it earned, by a failure. */
void core_take_back(struct core *core, struct attempt *attempt, const struct result *result,
                    uint64_t now_ns);

/* Forgets a connect that failed in the last second, because another address made it good. A
 * connect's identity is its destination's key. True if the log needs to know, with `attempt` set
 * to the one that failed. */
bool core_forget(struct core *core, uint64_t destination_key, struct attempt *attempt,
                 uint64_t now_ns);

enum { FIRST_FINAL_STATUS = 200, FIRST_ERROR_STATUS = 400 };

/* What an HTTP reply says about trying again. */
struct reply {
    uint16_t status;
    bool as_error; /* the program got it as an error, as with curl -f */
    enum advice { ADVICE_NONE, ADVICE_RETRY, ADVICE_DO_NOT_RETRY } advice; /* x-should-retry */
    bool has_retry_after;
    uint64_t retry_after_ns;
};

struct result classify_reply(const struct policy *policy, const struct reply *reply);

/* An error of connect(), or of a connection on which the peer has not yet sent anything. */
struct result classify_errno(int error_number);

/* A connect that the program closed while it was under way. */
struct result classify_unfinished_connect(uint64_t waited_ns);

/* A connection that carried no request, and that the peer has ended. A failure takes back its
 * connect's success. */
struct connection_end {
    uint64_t lasted_ns;
    int error_number; /* 0 if it was closed in order, or the peer had sent something */
    bool may_be_short;
};

struct result classify_connection_end(const struct policy *policy, struct connection_end end);

/* An attempt that the program gave up on before any reply. Within a second that is a cancellation,
 * which says nothing of the server. */
struct result classify_abandonment(uint64_t waited_ns, bool sent);

#endif
