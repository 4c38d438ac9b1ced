/* Help, made from the subcommands' own data and the table of settings. */
#ifndef RETRYCAP_CLI_HELP_H
#define RETRYCAP_CLI_HELP_H

#include "../command.h"

#include <stdio.h>

void help_overview(FILE *out);
void help_command(FILE *out, const struct command *command);

#endif
