#include "options.h"

#include <getopt.h>
#include <string.h>
#include <strings.h>

/* What getopt_long() returns; above any letter. */
enum {
    CODE_HELP = 'h',
    CODE_CONFIG = 256,
    CODE_FIRST_OWN,
    CODE_FIRST_KEY = CODE_FIRST_OWN + COMMAND_OPTIONS_MAX,
};

struct option_list {
    struct option options[COMMAND_OPTIONS_MAX + KEY_COUNT + 3];
    char flag_names[KEY_COUNT][KEY_NAME_SIZE + 2];
};

static void list_options(struct option_list *list, const struct command *command)
{
    struct option *next = list->options;
    *next++ = (struct option){"help", no_argument, NULL, CODE_HELP};
    for (int i = 0; command->options && command->options[i].name && i < COMMAND_OPTIONS_MAX; i++) {
        const struct command_option *own = &command->options[i];
        *next++ = (struct option){own->name, own->placeholder ? required_argument : no_argument,
                                  NULL, CODE_FIRST_OWN + i};
    }
    if (command->setting_flags)
        *next++ = (struct option){"config", required_argument, NULL, CODE_CONFIG};
    for (enum key key = 0; key < KEY_COUNT; key++) {
        if (!(command->setting_flags & SETTING_FLAG(key)))
            continue;
        struct text name = text_in(list->flag_names[key], sizeof list->flag_names[key]);
        config_add_name(&name, key, SOURCE_FLAG);
        *next++ = (struct option){name.bytes + 2,
                                  key == KEY_STRICT ? optional_argument : required_argument, NULL,
                                  CODE_FIRST_KEY + (int)key};
    }
    *next = (struct option){0};
}

static void complain(const struct invocation *invocation, const struct option *options,
                     const char *argument)
{
    if (optopt >= CODE_CONFIG || optopt == CODE_HELP) {
        while (options->val != optopt)
            options++;
        command_usage_error(invocation, "--%s %s", options->name,
                            options->has_arg == no_argument ? "takes no value" : "needs a value");
        return;
    }
    if (optopt) {
        command_usage_error(invocation, "unknown option -%c; options start with two dashes",
                            optopt);
        return;
    }
    const char *name = argument + 2;
    size_t length = strcspn(name, "=");
    const char *nearest = options->name;
    for (; options->name; options++)
        if (config_distance(name, length, options->name) < config_distance(name, length, nearest))
            nearest = options->name;
    bool near = config_distance(name, length, nearest) <= (length + 1) / 2;
    command_usage_error(invocation, "unknown option --%.*s%s%s", (int)length, name,
                        near ? "; the nearest is --" : "", near ? nearest : "");
}

/* A later setting flag overrides an earlier one, as wrappers expect. A second --fail-above or
 * --config would rather be meant to add to the first, and must not drop it in silence. */
static bool repeats_a_value(const struct invocation *invocation, int code)
{
    if (code >= CODE_FIRST_KEY || !optarg)
        return false;
    int own = code - CODE_FIRST_OWN;
    const char *earlier = code == CODE_CONFIG ? invocation->config_path : invocation->options[own];
    if (!earlier || strcmp(earlier, optarg) == 0)
        return false;
    command_usage_error(invocation, "--%s is given twice",
                        code == CODE_CONFIG ? "config" : invocation->command->options[own].name);
    return true;
}

/* --strict may stand alone, but in `--strict true -- COMMAND`, `true` is not the command. */
static const char *value_of_strict(const char *next)
{
    static const char *const values[] = {"true", "false", "yes", "no", "on", "off", "1", "0"};
    for (size_t i = 0; next && i < COUNT_OF(values); i++) {
        if (strcasecmp(next, values[i]) == 0) {
            optind++;
            return next;
        }
    }
    return "true";
}

enum parsed options_parse(struct invocation *invocation, int count, char **arguments)
{
    struct option_list list;
    list_options(&list, invocation->command);
    const char *letters = invocation->command->operand_ends_options ? "+:h" : ":h";

    for (int code; (code = getopt_long(count, arguments, letters, list.options, NULL)) != -1;) {
        if (code == CODE_HELP)
            return PARSED_HELP;
        if (code < CODE_CONFIG) {
            complain(invocation, list.options, arguments[optind - 1]);
            return PARSED_BADLY;
        }
        /* In `--log -- COMMAND` the value was forgotten. */
        if (optarg && optarg == arguments[optind - 1] && strncmp(optarg, "--", 2) == 0) {
            optopt = code;
            complain(invocation, list.options, optarg);
            return PARSED_BADLY;
        }
        if (repeats_a_value(invocation, code))
            return PARSED_BADLY;
        if (code == CODE_CONFIG)
            invocation->config_path = optarg;
        else if (code < CODE_FIRST_KEY)
            invocation->options[code - CODE_FIRST_OWN] = optarg ? optarg : "";
        else
            invocation->flags[code - CODE_FIRST_KEY] =
                optarg ? optarg : value_of_strict(arguments[optind]);
    }
    invocation->operands = arguments + optind;
    invocation->operand_count = count - optind;
    return PARSED_WELL;
}
