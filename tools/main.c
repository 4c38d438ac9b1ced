/* The retrycap command: finds the subcommand and hands it its parsed arguments. */
#include "cli/help.h"
#include "cli/options.h"
#include "version.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* NULL after saying that there is none. */
static const struct command *find_command(const char *name)
{
    const struct command *nearest = NULL;
    unsigned least = UINT32_MAX;
    for (size_t i = 0; i < command_count; i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
        unsigned distance = config_distance(name, strlen(name), commands[i]->name);
        if (distance < least) {
            least = distance;
            nearest = commands[i];
        }
    }
    if (name[0] == '-' || !nearest)
        command_error("a subcommand comes first, as in 'retrycap run %s ...'", name);
    else
        command_error("unknown subcommand \"%s\"; the nearest is %s. To cap a program, use "
                      "'retrycap run -- %s'",
                      name, nearest->name, name);
    fputs("Try 'retrycap --help'.\n", stderr);
    return NULL;
}

static int dispatch(int count, char **arguments)
{
    if (count == 0) {
        help_overview(stderr);
        return EXIT_USAGE;
    }
    const char *first = arguments[0];
    if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0) {
        puts("retrycap " RETRYCAP_VERSION);
        return EXIT_SUCCESS;
    }
    bool wants_help = !strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help");
    if (wants_help && count == 1) {
        help_overview(stdout);
        return EXIT_SUCCESS;
    }

    struct invocation invocation = {.command = find_command(arguments[wants_help ? 1 : 0])};
    if (!invocation.command)
        return EXIT_USAGE;
    switch (wants_help ? PARSED_HELP : options_parse(&invocation, count, arguments)) {
    case PARSED_HELP:
        help_command(stdout, invocation.command);
        return EXIT_SUCCESS;
    case PARSED_WELL:
        return invocation.command->main(&invocation);
    default:
        return EXIT_USAGE;
    }
}

int main(int count, char **arguments)
{
    int status = dispatch(count - 1, arguments + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        command_error("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
