/* Copies docs/settings.md from standard input, with its table of keys made anew from the code. */
#include "../cli/keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TABLE_HEAD "| Key | Default | Values | Meaning |\n"

static void print_row(enum key key)
{
    struct phrase initial = key_default(key);
    const char *quote = strchr(initial.text, ' ') ? "" : "`";
    printf("| `%s`%s | %s%s%s | %s | %s |\n", config_key_name(key),
           config_key_is_general(key) ? " (general)" : "", quote, initial.text, quote,
           key_accepted(key).text, key_helps[key].meaning);
}

int main(void)
{
    bool in_table = false, found = false;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        in_table = in_table && line[0] == '|';
        if (!in_table)
            fputs(line, stdout);
        if (strcmp(line, TABLE_HEAD) != 0)
            continue;
        in_table = found = true;
        puts("|---|---|---|---|");
        for (enum key key = 0; key < KEY_COUNT; key++)
            print_row(key);
    }
    free(line);
    if (!found)
        fputs("the page has no table that begins " TABLE_HEAD, stderr);
    return found && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
