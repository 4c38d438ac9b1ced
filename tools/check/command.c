/* `retrycap check`. What it prints is itself a settings file, with the rest in comments. */
#include "../command.h"
#include "listing.h"
#include "program.h"
#include "state.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_URL };

/* False if nothing in it will be capped. */
static bool print_program(const struct program *program)
{
    struct phrase shown = printable(program->binary);
    const char *binary = shown.text;
    putchar('\n');
    if (program->is_script)
        printf("; %s is a script, run by %s.\n", printable(program->path).text, binary);
    if (program_obstacle(program)) {
        printf("; %s %s.\n; Its retries are not capped.\n", binary, program_obstacle(program));
        return false;
    }
    if (program->sight == SIGHT_UNKNOWN) {
        printf("; %s is missing, unreadable or no ELF file, so what the shim sees is unknown.\n",
               binary);
        return true;
    }
    printf("; %s is dynamically linked: the shim sees its connections and plain HTTP/1.x.\n",
           binary);
    if (program->elf.links_curl)
        puts("; It links libcurl: the shim sees each transfer, over https and HTTP/2 too.");
    if (program->elf.links_ssl)
        puts("; It links libssl: the shim sees HTTP/1.x over https.");
    if (program->elf.links_curl || program->elf.links_ssl)
        return true;
    if (program->elf.links_other_tls)
        puts("; Its TLS is not OpenSSL's, so over https only failed connects are capped.");
    else
        puts("; It does not itself link libcurl or libssl. The shim sees https only if a library,"
             "\n; module or helper program brings in one of them, as in Python, Perl, Ruby, PHP and"
             "\n; git. Otherwise, as in node and Java, only failed connects are capped.");
    return true;
}

/* Without creating it. The settings may be meant for another user or machine, so it is no error. */
static bool could_write(const char *path)
{
    char copy[FILE_PATH_SIZE];
    snprintf(copy, sizeof copy, "%s", path);
    return access(path, W_OK) == 0 || (errno == ENOENT && access(dirname(copy), W_OK) == 0);
}

/* The default folder, and one that is missing but could be made, are left uncreated. */
static void check_state_folder(const struct settings *settings)
{
    char path_bytes[STATE_PATH_SIZE], problem_bytes[PROBLEM_SIZE];
    struct text path = text_in(path_bytes, sizeof path_bytes);
    struct text problem = text_in(problem_bytes, sizeof problem_bytes);
    const char *folder = settings->state_dir;
    if (!*folder || (access(folder, F_OK) != 0 && could_write(folder)))
        return;
    if (!state_folder(settings, &path, &problem))
        command_error("warning: this user cannot use the %s", problem_bytes);
}

static int check_main(const struct invocation *invocation)
{
    static struct listing listing;
    static struct program program;
    const char *name = invocation->operands[0];
    const char *url = invocation->options[OPTION_URL];
    struct url_place place;
    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "check takes one program, without its arguments");
    const char *fault = url ? url_place_of(url, &place) : NULL;
    if (fault)
        return command_usage_error(invocation, "the value of --url %s", fault);
    listing.settings = command_settings(invocation, &listing.provenance);
    if (!listing.settings)
        return EXIT_USAGE;
    if (name && !program_inspect(&program, name)) {
        const char *hint = strstr(name, "://")    ? "; a URL goes after --url"
                           : strstr(name, ".ini") ? "; a settings file goes after --config"
                                                  : "";
        return command_usage_error(
            invocation, "%s is no program that can be run: %s%s", name,
            errno == ENOENT && !strchr(name, '/') ? "it is not in PATH" : strerror(errno), hint);
    }

    listing_print(&listing, url ? &place : NULL);
    if (listing.settings->log == LOG_FILE && !could_write(listing.settings->log_path))
        command_error("warning: this user cannot write the log %s: %s", listing.settings->log_path,
                      strerror(errno));
    check_state_folder(listing.settings);
    return !name || print_program(&program) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command check_command = {
    .name = "check",
    .summary = "validate and print the settings, and say what can be capped in a program",
    .usage = "[OPTIONS] [PROGRAM]",
    .description = "Validates the settings and prints them, with where each value came from. With "
                   "PROGRAM, also says what the shim can see of it, without running it.\n"
                   "The exit status is 2 for bad usage or settings, and 1 if PROGRAM cannot be "
                   "capped.",
    .example = "retrycap check --config retrycap.ini curl\n"
               "retrycap check --url https://api.example.com/v1/charges",
    .options = (const struct command_option[]){[OPTION_URL] = {"url", "URL",
                                                               "show only the section and policy "
                                                               "that this URL or HOST:PORT gets"},
                                               {0}},
    .setting_flags = ALL_SETTING_FLAGS,
    .main = check_main,
};
