/* fill [NAME=TEXT...] <TEMPLATE: makes a manual page or a completion script. Each @NAME@ in the
 * template becomes a block that is made from the command's own tables, or TEXT as roff. */
#include "blocks.h"

#include "base.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*print)(void);
} blocks[] = {
    {"SYNOPSIS", roff_synopsis},
    {"SUBCOMMANDS", roff_subcommands},
    {"SETTING_FLAGS", roff_setting_flags},
    {"KEYS", roff_keys},
    {"SUBCOMMAND_TABLE", shell_subcommands},
    {"FLAG_TABLE", shell_flags},
};

static void print_named(const char *name, char **definitions)
{
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        if (strcmp(name, blocks[i].name) == 0) {
            blocks[i].print();
            return;
        }
    }
    for (size_t length = strlen(name); *definitions; definitions++) {
        if (strncmp(*definitions, name, length) == 0 && (*definitions)[length] == '=') {
            roff_text(*definitions + length + 1);
            return;
        }
    }
    errx(EXIT_FAILURE, "nothing is known as @%s@", name);
}

static void print_line(char *line, char **definitions)
{
    while (*line) {
        size_t length = *line == '@' ? strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") : 0;
        if (length && line[length + 1] == '@') {
            line[length + 1] = '\0';
            print_named(line + 1, definitions);
            line += length + 2;
        } else {
            putchar(*line++);
        }
    }
}

int main(int count, char **arguments)
{
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;)
        print_line(line, arguments + (count > 0));
    free(line);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot copy the template");
    return EXIT_SUCCESS;
}
