/* The parts of the manual pages that come from the tables of subcommands and settings. */
#include "blocks.h"

#include "../cli/flags.h"
#include "../cli/keys.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Left bare, these are commands or turn into typographic marks that cannot be pasted. */
static const char *const escapes[128] = {
    ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['"'] = "\\(dq", ['~'] = "\\(ti",
};

static void print_escaped(const char *text, const char *newline)
{
    bool bold = false;
    for (const char *at = text; *at; at++) {
        unsigned char letter = (unsigned char)*at;
        if (letter == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (letter == '`') {
            bold = !bold;
            fputs(bold ? "\\fB" : "\\fR", stdout);
        } else if (letter == '\n') {
            fputs(newline, stdout);
        } else if (letter < COUNT_OF(escapes) && escapes[letter]) {
            fputs(escapes[letter], stdout);
        } else {
            putchar(letter);
        }
    }
}

void roff_text(const char *text)
{
    print_escaped(text, "\n.PP\n");
}

static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    roff_text(text);
    fputs(after, stdout);
}

/* The tables hold phrases. One that starts with a keyword or a URL keeps its case. */
static void print_sentence(const char *phrase)
{
    putchar('\n');
    if (islower((unsigned char)*phrase) && phrase[strcspn(phrase, " :")] != ':')
        putchar(toupper((unsigned char)*phrase++));
    print_between("", phrase, ".");
}

static void print_usage(const struct command *command)
{
    print_between("\\fBretrycap ", command->name, "\\fR ");
    roff_text(command->usage);
}

static void print_flag(const struct flag *flag)
{
    print_between(".TP\n\\fB", flag->name, "\\fR");
    if (*flag->placeholder)
        print_between(" \\fI", flag->placeholder, "\\fR");
    print_sentence(flag->help);
}

void roff_synopsis(void)
{
    for (size_t i = 0; i < command_count; i++) {
        fputs(i ? "\n.br\n" : "", stdout);
        print_usage(commands[i]);
    }
}

static void print_options(const struct command *command)
{
    struct flag flags[FLAGS_MAX];
    const char *before = "\n.PP\nIt takes these settings: \\fB";
    for (size_t i = 0, count = flags_list(command, flags); i < count; i++) {
        if (!flag_is_setting(&flags[i])) {
            putchar('\n');
            print_flag(&flags[i]);
        } else if (command->setting_flags != ALL_SETTING_FLAGS) {
            print_between(before, flags[i].name, i + 1 < count ? "\\fR" : "\\fR.");
            before = ", \\fB";
        }
    }
    if (command->setting_flags == ALL_SETTING_FLAGS)
        fputs("\n.PP\nIt takes every flag under \\fBSETTINGS\\fR.", stdout);
}

void roff_subcommands(void)
{
    for (size_t i = 0; i < command_count; i++) {
        print_between(i ? "\n.SS " : ".SS ", commands[i]->name, "\n");
        print_usage(commands[i]);
        print_between("\n.PP\n", commands[i]->description, "");
        print_options(commands[i]);
        fputs("\n.PP\nExample:\n.IP\n.EX\n", stdout);
        print_escaped(commands[i]->example, "\n");
        fputs("\n.EE", stdout);
    }
}

void roff_setting_flags(void)
{
    struct flag flags[FLAGS_MAX];
    const char *before = "";
    for (size_t i = 0, count = flags_list(&run_command, flags); i < count; i++) {
        if (!flag_is_setting(&flags[i]))
            continue;
        fputs(before, stdout);
        print_flag(&flags[i]);
        before = "\n";
    }
}

static void print_key(enum key key)
{
    print_between(".TP\n\\fB", config_key_name(key), "\\fR");
    print_between(" (", key_spelling(key, SOURCE_VARIABLE).text,
                  config_key_is_general(key) ? "; general)" : ")");
    print_sentence(key_helps[key].meaning);
    print_between("\n.br\nValues: ", key_accepted(key).text, ".");
    print_between("\n.br\nDefault: ", key_default(key).text, ".");
}

void roff_keys(void)
{
    for (enum key key = 0; key < KEY_COUNT; key++) {
        fputs(key ? "\n" : "", stdout);
        print_key(key);
    }
}
