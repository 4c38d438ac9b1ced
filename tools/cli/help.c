#include "help.h"

#include "../common/wrap.h"
#include "flags.h"

#include <string.h>

enum { OPTION_COLUMN = 28 };

static void print_flag(FILE *out, const struct flag *flag)
{
    int column = fprintf(out, "  %s %s", flag->name, flag->placeholder);
    if (column >= OPTION_COLUMN) {
        fputc('\n', out);
        column = 0;
    }
    fprintf(out, "%*s", OPTION_COLUMN - column, "");
    wrap(out, flag->help, OPTION_COLUMN, OPTION_COLUMN);
}

void help_command(FILE *out, const struct command *command)
{
    fprintf(out, "Usage: retrycap %s %s\n\n", command->name, command->usage);
    wrap(out, command->description, 0, 0);
    fputs("\nExample:\n", out);
    for (const char *line = command->example; *line;) {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "  %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }

    fputs("\nOptions:\n", out);
    struct flag flags[FLAGS_MAX];
    for (size_t i = 0, count = flags_list(command, flags); i < count; i++) {
        if (flag_is_setting(&flags[i]) && !flag_is_setting(&flags[i - 1]))
            fputs("\nSettings:\n", out);
        print_flag(out, &flags[i]);
    }
    if (!command->setting_flags)
        return;

    fputc('\n', out);
    wrap(out,
         "Each setting is also a variable and a key in the file: --state-dir, RETRYCAP_STATE_DIR, "
         "state_dir. A flag beats a variable, which beats the file. Durations take ms, s, m or h.",
         0, 0);
}

void help_overview(FILE *out)
{
    fputs("Usage: retrycap SUBCOMMAND [OPTIONS]\n\n"
          "Puts one retry budget on programs that you cannot change.\n\nSubcommands:\n",
          out);
    for (size_t i = 0; i < command_count; i++) {
        int column = fprintf(out, "  %-8s", commands[i]->name);
        wrap(out, commands[i]->summary, column, column);
    }
    fputs("\nExample:\n"
          "  retrycap run --retries-per-minute 2 -- curl --retry 6 http://localhost:8080/\n\n"
          "'retrycap SUBCOMMAND --help' says more; 'retrycap --version' gives the version.\n",
          out);
}
