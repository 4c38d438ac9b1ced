/* Starts the shim in a process: settings, state and identity. */
#include "host.h"

#include "config.h"
#include "fork_gate.h"
#include "hash.h"
#include "next.h"
#include "sys.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>

enum { PROBLEM_SIZE = 1400 };

/* The C start files, which the link leaves out, would define this for pthread_atfork(). */
__attribute__((used)) void *const __dso_handle = NULL;

struct host host;
static struct settings settings;

/* A script runs many programs with the same mistake, and one message is enough. */
COLD static void complain(struct text *problem, const char *consequence)
{
    uint64_t mark = hash_bytes(problem->bytes, problem->length) >> 8;
    const char *made = environment_value(environ, COMPLAINED_VARIABLE);
    if (!made || scan_number(&made) != mark) {
        text_add(problem, consequence);
        log_complain(problem->bytes);
        environment_add(COMPLAINED_VARIABLE, mark);
    }
    *problem = text_in(problem->bytes, problem->capacity);
}

static void become_new_process(void)
{
    struct budget *budget = host.core.budget;
    host.pid = (int)syscall(SYS_getpid);
    host.core.process = hash_pair(budget->salt, ADD(budget->serial, 1));
    host.core.born_ns = clock_now_ns();
    STORE(host.core.steps, 0);
    lineage_forget();
}

/* The state of the `retrycap run` that this process is under, if any. */
static struct state *open_run(struct text *problem)
{
    const char *path = environment_value(environ, RUN_VARIABLE);
    struct state *run = path ? state_open_run(path, problem) : NULL;
    if (path && !run && errno != ENOENT)
        complain(problem, "; this program keeps a private budget");
    *problem = text_in(problem->bytes, problem->capacity);
    return run;
}

/* The deadline counts from the first program, even if this one has newer state. */
static uint64_t find_deadline_ns(const struct state *run)
{
    if (settings.deadline_ns == NEVER)
        return NEVER;
    const char *inherited = environment_value(environ, STARTED_VARIABLE);
    if (inherited)
        return scan_number(&inherited) + settings.deadline_ns;
    environment_add(STARTED_VARIABLE, run->run.started_ns);
    return run->run.started_ns + settings.deadline_ns;
}

static bool start(void)
{
    char buffer[PROBLEM_SIZE];
    struct text problem = text_in(buffer, sizeof buffer);
    log_note_stderr(environ);
    bool valid = config_load(&settings, environ, &problem);
    if (!valid)
        complain(&problem, "; retrycap only observes this program");
    if (settings.general.mode == MODE_OFF)
        return false;

    struct state *named = settings.budget[0] ? state_open_named(&settings, &problem) : NULL;
    if (settings.budget[0] && !named)
        complain(&problem, "; this program keeps a private budget");
    struct state *run = valid ? open_run(&problem) : NULL;
    host.owns_run = !run;
    if (!run && !(run = state_anonymous(&problem))) {
        complain(&problem, "; retrycap is off in this program");
        return false;
    }
    const char *program = (const char *)getauxval(AT_EXECFN);
    program = program ? program : "";
    if (!host.owns_run && !run->pid)
        state_begin_run(run, named, &settings, program);
    /* A run asks once, or each program in it would undo `retrycap set`. */
    if (named && state_run_has_asked(run, &settings))
        settings.terms_given = false;
    struct state *shared = named ? named : run;
    state_join(shared, &settings);

    log_open(&host.log, &settings, run, &shared->budget, program);
    host.core.budget = &shared->budget;
    host.core.run = &run->run;
    host.core.settings = &settings;
    host.core.deadline_ns = find_deadline_ns(run);
    host.core.lineage = lineage_of_process;
    host.core.has_exited = process_has_exited;
    become_new_process();
    return true;
}

static void after_fork_in_child(void)
{
    fork_gate_in_child();
    if (host.core.process)
        become_new_process();
}

APART bool host_start(void)
{
    __typeof__(+host.stage) stage = HOST_NEW;
    /* Before libc has set the environment there is nothing to go by. */
    if (LOAD(host.stage) != HOST_NEW || !environ || !CAS(host.stage, &stage, HOST_STARTING))
        return false;
    int saved = errno;
    pthread_atfork(fork_gate_before_fork, fork_gate_in_parent, after_fork_in_child);
    bool on = !getauxval(AT_SECURE) && start();
    atomic_store(&host.stage, on ? HOST_ON : HOST_OFF);
    errno = saved;
    return on;
}

COLD void host_flush(void)
{
    if (atomic_load(&host.stage) == HOST_ON && (host.owns_run || LOAD(host.core.steps)))
        log_flush(&host.log);
}

__attribute__((constructor)) static void on_load(void)
{
    host_start();
}

/* Nothing is freed: other libraries' destructors, and other threads, still reach the hooks. */
__attribute__((destructor)) static void on_unload(void)
{
    STORE(host.exiting, true);
    host_flush();
}
