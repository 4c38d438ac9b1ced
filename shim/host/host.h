/* The shim's one instance in the host process, and the steps that every hook takes with it. None of
 * them changes errno. */
#ifndef RETRYCAP_HOST_H
#define RETRYCAP_HOST_H

#include "clock.h"
#include "log.h"

#define EXPORT __attribute__((visibility("default")))

struct host {
    _Atomic enum { HOST_NEW, HOST_STARTING, HOST_OFF, HOST_ON } stage;
    int pid; /* tells a vfork child, which shares this memory, from its parent */
    bool owns_run;
    _Atomic bool exiting;
    struct log log;
    struct core core;
};

extern struct host host;

/* start.c. Another library's constructor may reach a hook before ours has run. */
bool host_start(void);

/* False while the hooks are to pass everything through. */
static inline bool host_is_on(void)
{
    return LIKELY(atomic_load_explicit(&host.stage, memory_order_acquire) == HOST_ON) ||
           host_start();
}

/* Writes out the log, because this program is about to end. */
void host_flush(void);

/* lineage.c */
const struct lineage *lineage_of_process(const struct core *core, struct lineage *scratch);
bool process_has_exited(const struct core *core, uint32_t pid, uint32_t pid_space,
                        uint64_t started);
void lineage_forget(void);

/* environment.c. Gives children a variable, without libc's setenv: bash brings its own. */
void environment_add(const char *name, uint64_t value);

/* How a refusal reaches its caller, which decides whether it may be slowed down. */
struct caller {
    uint64_t patience_ns; /* 0: it must not block */
    bool alone;           /* it has nothing else under way, that the hook knows of */
    bool reconnects;      /* each refusal costs it its connection */
    int fd;               /* the socket that is being refused, or -1 */
};

/* gate.c */
__attribute__((always_inline)) static inline bool gate_begin(struct attempt *attempt)
{
    return core_begin(&host.core, attempt, clock_now_ns());
}

/* For an attempt that gate_begin() did not pass: waits if it must, and logs and paces a refusal.
 * True if the attempt goes. */
bool gate_judge(struct attempt *attempt, struct caller caller);

/* The same for libcurl's re-send of an attempt that got no reply. */
bool gate_resend(struct attempt *attempt);

void gate_settle(struct attempt *attempt, const struct result *result);
void gate_settle_at(struct attempt *attempt, const struct result *result, uint64_t now_ns);

/* For an attempt that was let go, and of which nothing will be learnt. */
void gate_cancel(struct attempt *attempt);

/* gate_settle() for the common case: an attempt that gate_begin() passed, and that succeeded. */
void gate_succeed(struct attempt *attempt);

void gate_confirm(struct attempt *attempt);
void gate_take_back(struct attempt *attempt, const struct result *result);

#endif
