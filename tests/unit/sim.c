#include "sim.h"

#include "config.h"
#include "hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIDS = 1 << 16, MOMENT_NS = 1000, PORT = 443 };

struct sim sim;

static uint32_t last_pid;
static bool exited[PIDS];

static const struct lineage *lineage_of(const struct core *core, struct lineage *scratch)
{
    (void)scratch;
    return &((const struct process *)core)->lineage;
}

static bool has_exited(const struct core *core, uint32_t pid, uint32_t pid_space, uint64_t started)
{
    (void)core, (void)pid_space, (void)started;
    return exited[pid % PIDS];
}

void sim_spawn(struct process *child, const struct process *parent, const char *command)
{
    sim_pass(MOMENT_NS);
    uint32_t pid = ++last_pid;
    uint64_t deadline_ns = sim.settings.deadline_ns;
    exited[pid % PIDS] = false;
    *child = (struct process){
        .core = {.budget = &sim.budget,
                 .run = &sim.run,
                 .settings = &sim.settings,
                 .process = pid,
                 .born_ns = sim.now_ns,
                 .deadline_ns = deadline_ns == NEVER ? NEVER : sim.run.started_ns + deadline_ns,
                 .lineage = lineage_of,
                 .has_exited = has_exited},
        .lineage = parent->lineage};
    struct lineage *lineage = &child->lineage;
    struct ancestor *self = &lineage->ancestors[lineage->depth++];
    lineage->command = hash_bytes(command, strlen(command));
    lineage->pid = pid;
    *self = (struct ancestor){.id = pid, .started_ns = sim.now_ns};
    snprintf(self->program, sizeof self->program, "%s", command);
}

void sim_exit(const struct process *process)
{
    exited[process->lineage.pid % PIDS] = true;
}

void sim_start(const char *format, ...)
{
    static const struct process init = {.lineage = {.depth = 1, .ancestors = {{.id = 1}}}};
    char ini[1024] = "[retrycap]\n";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ini + strlen(ini), sizeof ini - strlen(ini), format, arguments);
    va_end(arguments);

    memset(&sim, 0, sizeof sim);
    char said[512];
    struct text problems = text_in(said, sizeof said);
    if (!config_read(&sim.settings, &(struct config_input){.snippet = ini}, NULL, &problems)) {
        fprintf(stderr, "%s\n%s\n", ini, said);
        abort();
    }
    last_pid = 1;
    sim.now_ns = sim.run.started_ns = 1000 * SECOND_NS;
    sim.budget.salt = hash_bytes(ini, strlen(ini));
    budget_join(&sim.budget, &sim.settings, sim.now_ns);
    sim_spawn(&sim.main, &init, "main");
}

void sim_pass(uint64_t span_ns)
{
    sim.now_ns += span_ns;
}

struct core *sim_core(struct ask ask)
{
    return ask.by ? &ask.by->core : &sim.main.core;
}

uint64_t sim_open(struct attempt *attempt, struct ask ask)
{
    struct core *core = sim_core(ask);
    const char *host = ask.host ? ask.host : "api";
    core_aim(core, attempt, ask.kind, host, strlen(host), PORT);
    attempt->facts = ask.facts;
    attempt->facts.identity = ask.kind == KIND_CONNECT
                                  ? attempt->destination_key
                                  : hash_pair(attempt->destination_key, ask.url);
    if (core_begin(core, attempt, sim.now_ns))
        return 0;
    return core_judge(core, attempt, ask.patience_ns, sim.now_ns);
}

struct attempt sim_begin(struct ask ask)
{
    struct attempt attempt = {0};
    for (uint64_t until_ns = sim_open(&attempt, ask); until_ns;) {
        sim.now_ns = until_ns;
        until_ns = core_judge(sim_core(ask), &attempt, ask.patience_ns, sim.now_ns);
    }
    return attempt;
}

struct verdict sim_try(struct ask ask, struct result result)
{
    struct attempt attempt = sim_begin(ask);
    sim_pass(MOMENT_NS);
    if (attempt.verdict.decision != DECISION_REFUSED)
        core_settle(sim_core(ask), &attempt, &result, sim.now_ns);
    return attempt.verdict;
}

unsigned sim_repeat(unsigned count, struct ask ask, struct result result)
{
    unsigned sent = 0;
    while (count--)
        sent += sim_try(ask, result).decision != DECISION_REFUSED;
    return sent;
}

uint64_t sim_tokens(void)
{
    return bucket_level(&sim.budget.bucket, sim.now_ns) / TOKEN;
}

uint64_t sim_random(uint64_t *seed, uint64_t limit)
{
    *seed = hash_pair(*seed, 0);
    return *seed % limit;
}
