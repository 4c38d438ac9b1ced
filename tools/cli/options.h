/* Parses a subcommand's arguments by the options that it declares. */
#ifndef RETRYCAP_CLI_OPTIONS_H
#define RETRYCAP_CLI_OPTIONS_H

#include "../command.h"

enum parsed { PARSED_WELL, PARSED_HELP, PARSED_BADLY /* and it has said why */ };

/* Fills in `invocation`, whose command is set. arguments[0] is the subcommand's name. */
enum parsed options_parse(struct invocation *invocation, int count, char **arguments);

#endif
