/* Any member can write anything into shared state. The input is a script of attempts and of damage
 * to the words that those attempts have used. The core, the log and `status` then run on it. */
#include "../../tools/live/status.h"
#include "../../tools/live/traffic.h"
#include "config.h"
#include "log.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum { STEPS_MAX = 64, BLOCK = 256, JUDGEMENTS_MAX = 100000, PROCESSES = 3 };

static const char snippet[] = "[retrycap]\nburst = 2\nlog = /dev/null\nbackoff = 1ms..1s\n"
                              "[destination a]\nhost = a\nburst = 1\nbreaker = 2\n"
                              "[destination b]\nhost = b\nstrict = true\nowner = job\n";

static struct settings settings;
static struct scope scope = {.settings = &settings, .folder = "/dev/shm/retrycap-fuzz-XXXXXX"};
static char path[STATE_PATH_SIZE];
static struct state *state;
static struct core cores[PROCESSES];
static struct log the_log;
static uint64_t now_ns;
static const uint8_t *script, *script_end;

static uint64_t next(size_t size)
{
    uint64_t value = 0;
    for (; size && script < script_end; size--)
        value = value << 8 | *script++;
    return value;
}

static const struct lineage *lineage_of(const struct core *core, struct lineage *scratch)
{
    uint32_t pid = (uint32_t)core->process;
    *scratch = (struct lineage){
        .command = 1,
        .pid = pid,
        .depth = 3,
        .ancestors = {{100, 1, "init"}, {200 + pid % 2, 1, "sh"}, {pid, 1, "job"}}};
    return scratch;
}

static bool has_exited(const struct core *core, uint32_t pid, uint32_t pid_space, uint64_t started)
{
    (void)core, (void)pid, (void)pid_space, (void)started;
    return true;
}

static void remove_folder(void)
{
    unlink(path);
    rmdir(scope.folder);
}

static void set_up(void)
{
    char buffer[256];
    struct text problem = text_in(buffer, sizeof buffer);
    bool ready =
        config_read(&settings, &(struct config_input){.snippet = snippet}, NULL, &problem) &&
        mkdtemp(scope.folder);
    snprintf(path, sizeof path, "%.64s/" STATE_BUDGET_PREFIX "fuzz", scope.folder);
    state = state_open_or_create(path, &problem);
    assert(ready && state);
    atexit(remove_folder);
}

static void start_afresh(void)
{
    memset(&state->run, 0, sizeof *state - offsetof(struct state, run));
    now_ns = 1000 * SECOND_NS;
    budget_join(&state->budget, &settings, now_ns);
    log_open(&the_log, &settings, state, &state->budget, "fuzz");
    for (size_t i = 0; i < PROCESSES; i++)
        cores[i] = (struct core){.budget = &state->budget,
                                 .run = &state->run,
                                 .settings = &settings,
                                 .process = i + 1,
                                 .deadline_ns = NEVER,
                                 .lineage = lineage_of,
                                 .has_exited = has_exited};
}

/* Most of the state is unused, so damage starts at the next block that is not. */
static void damage(void)
{
    static const char unused[BLOCK];
    char *start = (char *)&state->run;
    size_t blocks = (sizeof *state - offsetof(struct state, run)) / BLOCK - 1;
    size_t block = next(2) % blocks;
    while (block && !memcmp(start + block * BLOCK, unused, BLOCK))
        block = (block + 1) % blocks;
    char *at = start + block * BLOCK + next(1) % BLOCK;
    size_t length = 1 + next(1) % BLOCK;
    uint64_t word = next(8);
    for (size_t i = 0; i < length; i++)
        at[i] = (char)(word >> i % 8 * 8);
}

/* Whatever the state holds, a caller is let go within max_wait. */
static void judge(struct core *core, struct attempt *attempt, uint64_t patience_ns)
{
    uint64_t limit_ns = now_ns + min_u64(patience_ns, settings.general.max_wait_ns);
    uint64_t until_ns;
    for (int asked = 0; (until_ns = core_judge(core, attempt, patience_ns, now_ns)); asked++) {
        assert(asked < JUDGEMENTS_MAX && until_ns <= limit_ns);
        now_ns = max_u64(now_ns, until_ns);
    }
}

static void make_attempt(void)
{
    uint64_t choice = next(2);
    struct core *core = &cores[next(1) % PROCESSES];
    struct attempt attempt = {.subject = {.method = "GET", .path = "/"}};
    core_aim(core, &attempt, choice & 1 ? KIND_CONNECT : KIND_REQUEST, &"abcc"[choice >> 1 & 3], 1,
             80);
    attempt.facts = (struct facts){.identity = choice & 1 ? attempt.destination_key : 1,
                                   .declared_retries = choice >> 3 & 1,
                                   .write = choice & 16,
                                   .same_handle = choice & 32};
    if (!core_begin(core, &attempt, now_ns))
        judge(core, &attempt, choice & 64 ? NEVER : 0);

    struct result result = {.outcome = OUTCOME_NONE};
    if (attempt.verdict.decision == DECISION_REFUSED) {
        char buffer[256];
        struct text text = text_in(buffer, sizeof buffer);
        explain_refusal(&text, &attempt);
    } else {
        result.outcome = (enum outcome)(1 + next(1) % (OUTCOME_COUNT - 1));
        result.retry_after_ns = result.outcome == OUTCOME_THROTTLED ? SECOND_NS : 0;
        result.provisional = choice & 128;
        core_settle(core, &attempt, &result, now_ns);
    }
    settings.log = choice & 256 ? LOG_STDERR : LOG_FILE;
    log_attempt(&the_log, &attempt, &result, now_ns);

    if (result.provisional && result.outcome == OUTCOME_SUCCESS)
        core_take_back(core, &attempt, &(struct result){.outcome = OUTCOME_TRANSIENT}, now_ns);
    else if (result.provisional && result.outcome == OUTCOME_AMBIGUOUS)
        core_resend(core, &attempt, now_ns);
    else if (result.provisional && core_forget(core, attempt.destination_key, &attempt, now_ns))
        log_amend(&the_log, &attempt, &(struct result){.outcome = OUTCOME_FALLBACK}, now_ns);
}

static void storm(void)
{
    const uint8_t *start = script;
    for (int i = 0; i < 14; i++) {
        script = start;
        make_attempt();
    }
}

static void pass_time(void)
{
    now_ns += UINT64_C(1) << next(1) % 40;
}

static void show_status(void)
{
    struct snapshot *snapshot = snapshot_take(&scope);
    assert(snapshot && snapshot->budget_count == 1);
    snapshot_sort(snapshot, (struct order){.column = BY_TROUBLE});
    status_text(snapshot, DESTINATIONS_MAX);
    status_json(snapshot);
    status_prometheus(snapshot);
    snapshot_free(snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static void (*const steps[])(void) = {damage, damage, make_attempt, storm, pass_time};
    if (!state)
        set_up();
    start_afresh();
    script = bytes;
    script_end = bytes + size;
    for (int i = 0; i < STEPS_MAX && script < script_end; i++)
        steps[next(1) % COUNT_OF(steps)]();
    budget_join(&state->budget, &settings, now_ns);
    settings.log = LOG_FILE;
    log_flush(&the_log);
    show_status();
    return 0;
}
