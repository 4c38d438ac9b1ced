/* The list of subcommands. It is apart from main(), so that the manual's generator can link it. */
#include "command.h"

const struct command *const commands[] = {&run_command,    &check_command, &report_command,
                                          &status_command, &top_command,   &set_command,
                                          &reset_command,  &fleet_command};
const size_t command_count = COUNT_OF(commands);
