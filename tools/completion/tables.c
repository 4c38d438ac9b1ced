/* The tables that both completion scripts read. */
#include "../man/blocks.h"

#include "../cli/flags.h"

#include <stdio.h>

static void print_row(const char *const *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        putchar(i ? '|' : '\n');
        for (const char *at = fields[i]; *at; at++) {
            if (*at == '\'')
                fputs("'\\''", stdout);
            else if (*at != '`')
                putchar(*at == '|' ? '/' : *at);
        }
    }
}

void shell_subcommands(void)
{
    for (size_t i = 0; i < command_count; i++) {
        const char *row[] = {commands[i]->name, commands[i]->usage, commands[i]->summary};
        print_row(row, COUNT_OF(row));
    }
}

void shell_flags(void)
{
    struct flag flags[FLAGS_MAX];
    for (size_t i = 0; i < command_count; i++) {
        const struct flag *end = flags + flags_list(commands[i], flags);
        for (const struct flag *flag = flags; flag < end; flag++) {
            const char *keywords = flag_is_setting(flag) ? config_key_words(flag->key) : "";
            const char *row[] = {commands[i]->name, flag->name, flag->placeholder, keywords,
                                 flag->help};
            print_row(row, COUNT_OF(row));
        }
    }
}
