/* retrycap report */
#include "../command.h"

#include "../common/fatal.h"
#include "document.h"
#include "gate.h"
#include "input.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_ABOVE_LIMIT = 1 };
enum { OPTION_JSON, OPTION_HTML, OPTION_ALL, OPTION_FAIL_ABOVE, OPTION_REPLAY, OPTION_END };

static const struct command_option options[] = {
    [OPTION_JSON] = {"json", NULL, "print the report as JSON"},
    [OPTION_HTML] = {"html", "PAGE", "write the report as one self-contained page"},
    [OPTION_ALL] = {"all", NULL, "list every destination, program and call that was given up"},
    [OPTION_FAIL_ABOVE] =
        {"fail-above", "LIMITS",
         "exit with 1 above amplification=N, retries-per-run=N, or both with a comma between them"},
    [OPTION_REPLAY] = {"replay", "FILE", "replay this settings file instead of the suggested one"},
    [OPTION_END] = {NULL, NULL, NULL},
};

/* `report --html *.jsonl` would otherwise write the page over the first log. */
static bool holds_a_log(const char *path)
{
    struct stat status;
    char start[4096];
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    size_t length = fread(start, 1, sizeof start, file);
    fclose(file);
    return memmem(start, length, "\"event\":", strlen("\"event\":"));
}

static bool write_page(const struct report *report, const char *path)
{
    FILE *page = strcmp(path, "-") ? fopen(path, "w") : fdopen(dup(STDOUT_FILENO), "w");
    if (page) {
        write_document(page, &page_medium, report);
        bool failed = ferror(page);
        if (!fclose(page) && !failed)
            return true;
    }
    command_error("cannot write %s: %s", path, strerror(errno));
    return false;
}

static bool write_report(const struct report *report, const char *const *given)
{
    if (given[OPTION_HTML] && !write_page(report, given[OPTION_HTML]))
        return false;
    if (given[OPTION_JSON])
        write_json(stdout, report);
    else if (!given[OPTION_HTML])
        write_document(stdout, &terminal_medium, report);
    if (!fflush(stdout) && !ferror(stdout))
        return true;
    command_error("cannot write to standard output: %s", strerror(errno));
    return false;
}

static bool make_report(struct report *report, const struct invocation *invocation)
{
    /* Neither the variables nor /etc/retrycap.ini count: a log reads the same on any machine. */
    const char *path = invocation->options[OPTION_REPLAY];
    struct settings *settings =
        path ? command_read_settings((struct config_input){.path = path}, NULL) : NULL;
    if (path && !settings)
        return false;
    bool named = invocation->operand_count > 0;
    if (!input_read(report, named ? invocation->operands : (char *[]){"-"},
                    named ? (size_t)invocation->operand_count : 1))
        return false;
    survey(report);
    follow_runs(report);
    suggest(report);
    if (path)
        report->replayed_path = printable(path);
    else
        settings = command_read_settings((struct config_input){.snippet = report->snippet}, NULL);
    if (!settings)
        return false;
    replay(report, settings);
    return write_report(report, invocation->options);
}

static int report_main(const struct invocation *invocation)
{
    const char *const *given = invocation->options;
    struct gate gate;
    if (!gate_parse(&gate, given[OPTION_FAIL_ABOVE]))
        return command_usage_error(invocation,
                                   "--fail-above takes amplification=N, retries-per-run=N, or both "
                                   "with a comma between them, not \"%s\"",
                                   given[OPTION_FAIL_ABOVE]);
    if (given[OPTION_HTML] && holds_a_log(given[OPTION_HTML]))
        return command_usage_error(invocation, "%s is a log; --html takes the page to write",
                                   given[OPTION_HTML]);
    if (given[OPTION_JSON] && given[OPTION_HTML] && !strcmp(given[OPTION_HTML], "-"))
        return command_usage_error(invocation, "--json and --html - both write to standard output");
    if (!invocation->operand_count && isatty(STDIN_FILENO))
        return command_usage_error(invocation, "name a log, or pipe one in");

    struct report *report = report_new(given[OPTION_ALL] != NULL);
    int status = !make_report(report, invocation) ? EXIT_TROUBLE
                 : gate_passes(&gate, report)     ? EXIT_SUCCESS
                                                  : EXIT_ABOVE_LIMIT;
    report_free(report);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "explain what a log shows, and suggest settings",
    .usage = "[OPTIONS] [LOG...]",
    .description = "Says what failed, which layer multiplied it, what that cost and what to set. "
                   "The logs are the JSON Lines that --log PATH writes, in any order. With no LOG, "
                   "or with -, it reads standard input.",
    .example = "retrycap run --mode observe --log job.jsonl -- ./job.sh\n"
               "retrycap report job.jsonl\n"
               "retrycap report --fail-above amplification=1.5 job.jsonl",
    .options = options,
    .main = report_main,
};
