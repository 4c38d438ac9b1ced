/* Help, made from the subcommands' own data and the table of settings. Generators of reference
 * pages can read the same. */
#ifndef RETRYCAP_CLI_HELP_H
#define RETRYCAP_CLI_HELP_H

#include "../command.h"

#include <stdio.h>

extern const struct command *const commands[];
extern const size_t command_count;

struct key_help {
    const char *placeholder; /* "" if the flag needs no value */
    const char *meaning;     /* with `backquotes` around keys and values */
};

extern const struct key_help key_helps[KEY_COUNT];

/* The default, as a file would give it; "the rate" for `burst`. */
void help_add_default(struct text *text, enum key key);

void help_overview(FILE *out);
void help_command(FILE *out, const struct command *command);

#endif
