/* What a subcommand is made of, and what all of them share. main() parses the options and answers
 * --help from this data, so a subcommand defines one `struct command` and nothing else. */
#ifndef RETRYCAP_COMMAND_H
#define RETRYCAP_COMMAND_H

#include "common/say.h"
#include "config.h"

enum { EXIT_USAGE = 2 /* bad usage or settings */, COMMAND_OPTIONS_MAX = 16, PROBLEM_SIZE = 4096 };

struct command_option {
    const char *name;        /* without the dashes; NULL ends the list */
    const char *placeholder; /* "PAGE"; NULL if it takes no value */
    const char *help;
};

/* For command.setting_flags. --config comes with any of them. */
#define SETTING_FLAG(key) (UINT32_C(1) << (key))
#define ALL_SETTING_FLAGS (SETTING_FLAG(KEY_COUNT) - 1)

struct invocation {
    const struct command *command;
    /* By index in command->options: the value, "" if it takes none, NULL if absent. */
    const char *options[COMMAND_OPTIONS_MAX];
    const char *flags[KEY_COUNT]; /* setting flags, not yet validated; NULL if absent */
    const char *config_path;
    char **operands; /* ends in NULL */
    int operand_count;
};

struct command {
    const char *name;
    const char *summary;     /* one lower-case line, for the list of subcommands */
    const char *usage;       /* what follows "retrycap NAME " */
    const char *description; /* plain text, which --help wraps; '\n' starts a new line */
    const char *example;     /* whole commands, one to a line */
    const struct command_option *options; /* or NULL */
    uint32_t setting_flags;
    bool operand_ends_options; /* else options and operands may come in any order */
    int (*main)(const struct invocation *invocation); /* returns the exit status */
};

extern const struct command run_command, check_command, report_command, status_command, top_command,
    set_command, reset_command, fleet_command;

/* All of those, in the order that help lists them. */
extern const struct command *const commands[];
extern const size_t command_count;

/* Prints "retrycap: ", the message and a newline on standard error. Control characters and invalid
 * UTF-8 in it are escaped, so users' text can be passed as it is. */
void command_error(const char *format, ...) FORMATS(1);

/* The same, and then where to find help. Returns EXIT_USAGE. */
int command_usage_error(const struct invocation *invocation, const char *format, ...) FORMATS(2);

/* Settings in static storage, which the next call uses again. NULL after printing what is wrong:
 * return EXIT_USAGE then. `provenance` is all zeros, or NULL. */
struct settings *command_read_settings(struct config_input input, struct provenance *provenance);

/* The same, from the flags, the variables and the file. */
struct settings *command_settings(const struct invocation *invocation,
                                  struct provenance *provenance);

#endif
