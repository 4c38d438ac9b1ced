/* `retrycap run`: one budget for a process tree. */
#include "../check/program.h"
#include "../common/state_files.h"
#include "child.h"
#include "environment.h"
#include "log.h"
#include "preload.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool can_write_log(const char *path)
{
    /* Opening a FIFO and closing it again would tell its reader that the log has ended. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return access(path, W_OK) == 0;
    int descriptor =
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0644);
    return descriptor >= 0 && close(descriptor) == 0;
}

static void warn_if_unseen(const char *name)
{
    static struct program program;
    if (program_inspect(&program, name) && program_obstacle(&program))
        command_error("warning: %s %s; its retries are not capped", program.binary,
                      program_obstacle(&program));
}

static void sum_up(const struct run *run, const struct settings *settings)
{
    uint64_t sent = LOAD(run->counters[COUNTER_RETRIES_SENT]);
    uint64_t refused = LOAD(run->counters[COUNTER_REFUSED]);
    uint64_t would_refuse = LOAD(run->counters[COUNTER_WOULD_REFUSE]);
    if (!sent && !refused && !would_refuse)
        return;

    struct phrase line = say("%" PRIu64 " %s sent", sent, sent == 1 ? "retry" : "retries");
    if (refused || !would_refuse)
        say_more(&line, ", %" PRIu64 " refused", refused);
    if (would_refuse)
        say_more(&line, ", %" PRIu64 " would have been refused", would_refuse);
    const char *separator = " (";
    for (enum reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
        uint64_t count = LOAD(run->refusals[reason]);
        if (!count)
            continue;
        say_more(&line, "%s%s: %" PRIu64, separator, reason_words[reason], count);
        separator = ", ";
    }
    uint64_t attempts = (uint64_t)LOAD(run->max_depth) + 1;
    say_more(&line, "%s; the deepest call made %" PRIu64 " attempt%s",
             separator[0] == ',' ? ")" : "", attempts, plural(attempts));
    if (settings->log == LOG_FILE)
        say_more(&line, "; 'retrycap report' explains the log, %s", settings->log_path);
    command_error("%s", line.text);
}

/* A named budget that cannot be trusted is left for the shim to complain of, once. */
static struct state *open_named(const struct settings *settings)
{
    char bytes[PROBLEM_SIZE];
    struct text unheard = text_in(bytes, sizeof bytes);
    bool shares = settings->budget[0] && settings->general.mode != MODE_OFF;
    return shares ? state_open_named(settings, &unheard) : NULL;
}

static struct ending supervise(struct child *child, struct state *run,
                               const struct settings *settings, char *const *command)
{
    struct log log;
    struct state *named = open_named(settings);
    log_open(&log, settings, run, named ? &named->budget : &run->budget, command[0]);
    state_begin_run(run, named, settings, command[0]);

    child_start(child, command);
    if (child->pid < 0) {
        command_error("cannot start %s: %s", command[0], strerror(errno));
        return (struct ending){.status = EXIT_LAUNCHER_FAILED};
    }
    struct ending ending = child_wait(child);
    log_flush(&log);
    log_exit(&log, (uint32_t)child->pid, ending.status, ending.signal_number);
    sum_up(&run->run, settings);
    return ending;
}

static int run_main(const struct invocation *invocation)
{
    static struct provenance provenance;
    if (!invocation->operand_count)
        return command_usage_error(invocation, "run needs a command, as in 'retrycap run -- make'");
    const struct settings *settings = command_settings(invocation, &provenance);
    if (!settings || !export_settings(invocation, settings, &provenance))
        return EXIT_USAGE;
    const char *library = preload_find_library();
    if (!library)
        return EXIT_LAUNCHER_FAILED;
    if (settings->log == LOG_FILE && !can_write_log(settings->log_path)) {
        command_error("cannot write the log %s: %s", settings->log_path, strerror(errno));
        return EXIT_USAGE;
    }

    struct child child;
    struct run_file file;
    char folder_bytes[STATE_PATH_SIZE], problem_bytes[PROBLEM_SIZE];
    struct text folder = text_in(folder_bytes, sizeof folder_bytes);
    struct text problem = text_in(problem_bytes, sizeof problem_bytes);
    log_note_stderr(environ);
    child_prepare(&child);
    if (!state_folder(settings, &folder, &problem) ||
        !run_file_create(&file, folder.bytes, &problem)) {
        command_error("%s; --state-dir names another folder", problem.bytes);
        return EXIT_USAGE;
    }

    struct ending ending = {.status = EXIT_LAUNCHER_FAILED};
    if (preload_export(library, folder.bytes) && export_run(&file, settings)) {
        warn_if_unseen(invocation->operands[0]);
        ending = supervise(&child, file.state, settings, invocation->operands);
    }
    run_file_leave(&file);
    return child_end_alike(ending);
}

const struct command run_command = {
    .name = "run",
    .summary = "run a command, and all that it starts, on one retry budget",
    .usage = "[OPTIONS] [--] COMMAND [ARGUMENT...]",
    .description =
        "Runs COMMAND with libretrycap.so preloaded, and gives its whole process tree one "
        "budget. Streams and signals pass through. If anything retried, a last line on "
        "standard error sums up.\n"
        "The exit status is that of COMMAND; or 2 for bad usage or settings, 125 if "
        "retrycap itself fails, 126 if COMMAND cannot be run, 127 if it is not found.",
    .example = "retrycap run --retries-per-minute 2 -- curl --retry 6 http://localhost:8080/\n"
               "retrycap run --mode observe --log retries.jsonl -- ./nightly.sh",
    .setting_flags = ALL_SETTING_FLAGS,
    .operand_ends_options = true,
    .main = run_main,
};
