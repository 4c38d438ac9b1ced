/* `retrycap check`. What it prints is itself a settings file, with the rest in comments. */
#include "../command.h"
#include "../common/url.h"
#include "program.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_URL, ORIGIN_COLUMN = 40 };

struct findings {
    const struct settings *settings;
    struct provenance provenance;
};

static void print_origin(const struct findings *findings, enum key key, struct origin origin)
{
    static const char *const phrases[] = {[SOURCE_DEFAULT] = "default",
                                          [SOURCE_RATE] = "follows retries_per_minute",
                                          [SOURCE_STRICT] = "preset by strict"};
    char bytes[NAME_SIZE];
    struct text name = text_in(bytes, sizeof bytes);
    config_add_name(&name, key, origin.source);
    if (origin.source == SOURCE_FILE)
        printf("%s:%u\n", printable(findings->provenance.path), origin.line);
    else
        puts(origin.source > SOURCE_FILE ? name.bytes : phrases[origin.source]);
}

static void print_key(const struct findings *findings, enum key key, const struct policy *policy,
                      const struct origins *origins)
{
    if (origins->keys[key].source == SOURCE_GENERAL && key == KEY_STRICT)
        origins = &findings->provenance.general;
    char bytes[FILE_PATH_SIZE];
    struct text value = text_in(bytes, sizeof bytes);
    if (key == KEY_STRICT)
        text_add(&value, origins->strict ? "true" : "false");
    else
        config_add_value(&value, key, findings->settings, policy);
    const char *quote = strpbrk(value.bytes, ";#") ? "\"" : "";
    int column = printf("%s = %s%s%s", config_key_name(key), quote, printable(value.bytes), quote);
    printf("%*s ; ", column < ORIGIN_COLUMN ? ORIGIN_COLUMN - column : 0, "");

    if (origins->keys[key].source == SOURCE_GENERAL)
        origins = &findings->provenance.general;
    print_origin(findings, key, origins->keys[key]);
}

static void print_general(const struct findings *findings)
{
    puts("\n[retrycap]");
    for (enum key key = 0; key < KEY_COUNT; key++)
        print_key(findings, key, &findings->settings->general, &findings->provenance.general);
}

static void warn_if_unusual_ipv6(const char *host)
{
    struct in6_addr address;
    char usual[INET6_ADDRSTRLEN];
    if (inet_pton(AF_INET6, host, &address) == 1 &&
        inet_ntop(AF_INET6, &address, usual, sizeof usual) && strcmp(host, usual) != 0)
        printf("; warning: hosts are matched as text, and this one is usually written %s\n", usual);
}

enum extent { OWN_KEYS, ALL_KEYS };

static void print_section(const struct findings *findings, const struct section *section,
                          enum extent extent)
{
    const struct settings *settings = findings->settings;
    const struct origins *origins = &findings->provenance.sections[section - settings->sections];
    bool ipv6 = strchr(section->host, ':');
    printf("\n[destination %s]\n", printable(section->name));
    printf("host = %s%s%s", ipv6 ? "[" : "", section->host, ipv6 ? "]" : "");
    if (section->port)
        printf(":%u", section->port);
    putchar('\n');

    /* A glob that matches this one's own text, stars and all, matches all that this one does. */
    const struct section *first =
        settings_section(settings, section->host, strlen(section->host), section->port);
    if (first && first != section && !strchr(first->host, '?'))
        printf("; warning: never used, because [destination %s] comes first and matches all that "
               "it does\n",
               printable(first->name));
    warn_if_unusual_ipv6(section->host);
    if (section->own_budget)
        puts("; It has a budget of its own, and draws on the general one too.");

    for (enum key key = 0; key < KEY_COUNT; key++) {
        bool own = origins->keys[key].source != SOURCE_GENERAL;
        /* Shown even where a flag or variable has overruled it. */
        own |= key == KEY_MODE && findings->provenance.general.keys[key].source > SOURCE_FILE;
        if (!config_key_is_general(key) && (own || extent == ALL_KEYS))
            print_key(findings, key, &section->policy, origins);
    }
}

static void print_place(const struct findings *findings, const struct url_place *place)
{
    const struct section *section =
        settings_section(findings->settings, place->host, place->host_length, place->port);
    char bytes[PROBLEM_SIZE];
    struct text name = text_in(bytes, sizeof bytes);
    text_add_destination(&name, place->host, place->host_length, place->port);
    if (section) {
        printf("; %s gets [destination %s].\n", name.bytes, printable(section->name));
        print_section(findings, section, ALL_KEYS);
    } else {
        printf("; %s matches no destination, so it gets [retrycap].\n", name.bytes);
        print_general(findings);
    }
}

/* False if nothing in it will be capped. */
static bool print_program(const struct program *program)
{
    const char *binary = printable(program->binary);
    putchar('\n');
    if (program->is_script)
        printf("; %s is a script, run by %s.\n", printable(program->path), binary);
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
        puts("; It does not itself link libcurl or libssl. The shim sees https only if a library or"
             "\n; module brings in one of them, as in Python, Perl, Ruby and PHP. Otherwise, as in"
             "\n; node and Java, only failed connects are capped.");
    return true;
}

static int check_main(const struct invocation *invocation)
{
    static struct findings findings;
    static struct program program;
    const char *name = invocation->operands[0];
    const char *url = invocation->options[OPTION_URL];
    struct url_place place;
    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "check takes one program, without its arguments");
    const char *fault = url ? url_place_of(url, &place) : NULL;
    if (fault)
        return command_usage_error(invocation, "the value of --url %s", fault);
    findings.settings = command_settings(invocation, &findings.provenance);
    if (!findings.settings)
        return EXIT_USAGE;
    if (name && !program_inspect(&program, name)) {
        const char *hint = strstr(name, "://")    ? "; a URL goes after --url"
                           : strstr(name, ".ini") ? "; a settings file goes after --config"
                                                  : "";
        return command_usage_error(
            invocation, "%s is no program that can be run: %s%s", name,
            errno == ENOENT && !strchr(name, '/') ? "it is not in PATH" : strerror(errno), hint);
    }

    if (findings.provenance.path)
        printf("; The settings are valid. The file is %s.\n", printable(findings.provenance.path));
    else
        puts("; The settings are valid. There is no file.");
    if (url) {
        print_place(&findings, &place);
    } else {
        print_general(&findings);
        for (size_t i = 0; i < findings.settings->section_count; i++)
            print_section(&findings, &findings.settings->sections[i], OWN_KEYS);
    }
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
