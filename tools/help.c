#include "help.h"

#include <string.h>

enum { WIDTH = 80, OPTION_COLUMN = 28 };

/* Goes on from `indent`, where the cursor is, and ends the line. */
static void wrap(FILE *out, int indent, const char *words)
{
    int column = indent;
    while (*words) {
        int length = (int)strcspn(words, " \n");
        if (column > indent && column + 1 + length > WIDTH) {
            fprintf(out, "\n%*s", indent, "");
            column = indent;
        }
        column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, words);
        words += length;
        if (*words == '\n') {
            fprintf(out, "\n%*s", indent, "");
            column = indent;
        }
        words += *words != '\0';
    }
    fputc('\n', out);
}

static void print_option(FILE *out, const char *name, const char *placeholder, const char *help)
{
    int column = fprintf(out, "  --%s %s", name, placeholder ? placeholder : "");
    if (column >= OPTION_COLUMN) {
        fputc('\n', out);
        column = 0;
    }
    fprintf(out, "%*s", OPTION_COLUMN - column, "");
    wrap(out, OPTION_COLUMN, help);
}

static void print_setting(FILE *out, enum key key)
{
    char name_bytes[NAME_SIZE], help_bytes[512];
    struct text name = text_in(name_bytes, sizeof name_bytes);
    struct text help = text_in(help_bytes, sizeof help_bytes);
    config_add_name(&name, key, SOURCE_FLAG);
    text_add(&help, key_helps[key].meaning);
    text_add(&help, " (");
    if (key != KEY_STRICT && strchr(config_key_words(key), ' ')) {
        config_add_accepted(&help, key);
        text_add(&help, "; ");
    }
    text_add(&help, "default: ");
    help_add_default(&help, key);
    text_add(&help, ")");
    print_option(out, name.bytes + 2, key_helps[key].placeholder, help.bytes);
}

void help_command(FILE *out, const struct command *command)
{
    fprintf(out, "Usage: retrycap %s %s\n\n", command->name, command->usage);
    wrap(out, 0, command->description);
    fputs("\nExample:\n", out);
    for (const char *line = command->example; *line;) {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "  %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }

    fputs("\nOptions:\n", out);
    for (const struct command_option *option = command->options; option && option->name; option++)
        print_option(out, option->name, option->placeholder, option->help);
    if (command->setting_flags)
        print_option(out, "config", "FILE",
                     "the settings file (default: " CONFIG_VARIABLE ", else " CONFIG_DEFAULT_PATH
                     " if it exists)");
    print_option(out, "help", NULL, "show this help");
    if (!command->setting_flags)
        return;

    fputs("\nSettings:\n", out);
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (command->setting_flags & SETTING_FLAG(key))
            print_setting(out, key);
    fputc('\n', out);
    wrap(out, 0,
         "Each setting is also a variable and a key in the file: --state-dir, RETRYCAP_STATE_DIR, "
         "state_dir. A flag beats a variable, which beats the file. Durations take ms, s, m or h.");
}

void help_overview(FILE *out)
{
    fputs("Usage: retrycap SUBCOMMAND [OPTIONS]\n\n"
          "Puts one retry budget on programs that you cannot change.\n\nSubcommands:\n",
          out);
    for (size_t i = 0; i < command_count; i++)
        wrap(out, fprintf(out, "  %-8s", commands[i]->name), commands[i]->summary);
    fputs("\nExample:\n"
          "  retrycap run --retries-per-minute 2 -- curl --retry 6 http://localhost:8080/\n\n"
          "'retrycap SUBCOMMAND --help' says more; 'retrycap --version' gives the version.\n",
          out);
}
