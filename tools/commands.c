/* The subcommands, in the order that help lists them. */
#include "help.h"

#pragma weak report_command
#pragma weak status_command
#pragma weak top_command
#pragma weak set_command
#pragma weak reset_command
#pragma weak fleet_command

const struct command *const commands[] = {&run_command,    &check_command, &report_command,
                                          &status_command, &top_command,   &set_command,
                                          &reset_command,  &fleet_command};
const size_t command_count = COUNT_OF(commands);
