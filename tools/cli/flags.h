/* A subcommand's flags. The parser, help, the manual page and the shells' completion are all made
 * from this list, so they cannot disagree. */
#ifndef RETRYCAP_CLI_FLAGS_H
#define RETRYCAP_CLI_FLAGS_H

#include "../command.h"

enum { FLAGS_MAX = COMMAND_OPTIONS_MAX + KEY_COUNT + 2 };

struct flag {
    char name[NAME_SIZE];    /* with its dashes */
    const char *placeholder; /* "" if it needs no value */
    enum key key;            /* KEY_COUNT unless it is a setting */
    char help[512];
};

/* Lists the subcommand's own options, then --config and --help, then settings. Returns how many. */
size_t flags_list(const struct command *command, struct flag flags[FLAGS_MAX]);

static inline bool flag_is_setting(const struct flag *flag)
{
    return flag->key != KEY_COUNT;
}

#endif
