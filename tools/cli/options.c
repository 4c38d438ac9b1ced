#include "options.h"

#include "flags.h"
#include "keys.h"

#include <getopt.h>
#include <string.h>

/* getopt_long() returns a flag's place in the list plus this, which is above any letter. */
enum { FIRST_CODE = 256 };

static int argument_rule(const struct flag *flag)
{
    return flag->key == KEY_STRICT ? optional_argument
           : *flag->placeholder    ? required_argument
                                   : no_argument;
}

static enum parsed complain_of_value(const struct invocation *invocation, const struct flag *flag)
{
    command_usage_error(invocation, "%s %s", flag->name,
                        argument_rule(flag) == no_argument ? "takes no value" : "needs a value");
    return PARSED_BADLY;
}

static enum parsed complain_of_unknown(const struct invocation *invocation,
                                       const struct option *options, const char *argument)
{
    if (optopt) {
        command_usage_error(invocation, "unknown option -%c; options start with two dashes",
                            optopt);
        return PARSED_BADLY;
    }
    const char *name = argument + 2;
    size_t length = strcspn(name, "=");
    const char *nearest = "help";
    for (; options->name; options++)
        if (config_distance(name, length, options->name) < config_distance(name, length, nearest))
            nearest = options->name;
    bool near = config_distance(name, length, nearest) <= (length + 1) / 2;
    command_usage_error(invocation, "unknown option --%.*s%s%s", (int)length, name,
                        near ? "; the nearest is --" : "", near ? nearest : "");
    return PARSED_BADLY;
}

/* --strict may stand alone, but in `--strict true -- COMMAND`, `true` is not the command. */
static const char *value_of_strict(char *const *arguments)
{
    bool given = arguments[optind] && key_try(KEY_STRICT, arguments[optind]);
    return given ? arguments[optind++] : "true";
}

static enum parsed take(struct invocation *invocation, const struct flag *flags, int place,
                        char *const *arguments)
{
    const struct flag *flag = &flags[place];
    if (strcmp(flag->name, "--help") == 0)
        return PARSED_HELP;
    /* In `--log -- COMMAND` the value was forgotten. */
    if (optarg && optarg == arguments[optind - 1] && strncmp(optarg, "--", 2) == 0)
        return complain_of_value(invocation, flag);

    /* A later setting flag overrides an earlier one, as wrappers expect. A second --fail-above or
     * --config would rather be meant to add to the first, and must not drop it in silence. */
    if (flag_is_setting(flag)) {
        invocation->flags[flag->key] = optarg ? optarg : value_of_strict(arguments);
        return PARSED_WELL;
    }
    const char **value = strcmp(flag->name, "--config") == 0 ? &invocation->config_path
                                                             : &invocation->options[place];
    if (optarg && !*optarg)
        return complain_of_value(invocation, flag);
    if (optarg && *value && strcmp(*value, optarg) != 0) {
        command_usage_error(invocation, "%s is given twice", flag->name);
        return PARSED_BADLY;
    }
    *value = optarg ? optarg : "";
    return PARSED_WELL;
}

enum parsed options_parse(struct invocation *invocation, int count, char **arguments)
{
    struct flag flags[FLAGS_MAX];
    struct option options[FLAGS_MAX + 1] = {0};
    for (size_t i = 0, flag_count = flags_list(invocation->command, flags); i < flag_count; i++)
        options[i] = (struct option){flags[i].name + strlen("--"), argument_rule(&flags[i]), NULL,
                                     FIRST_CODE + (int)i};

    const char *letters = invocation->command->operand_ends_options ? "+:h" : ":h";
    for (int code; (code = getopt_long(count, arguments, letters, options, NULL)) != -1;) {
        if (code == 'h')
            return PARSED_HELP;
        if (code < FIRST_CODE)
            return optopt >= FIRST_CODE
                       ? complain_of_value(invocation, &flags[optopt - FIRST_CODE])
                       : complain_of_unknown(invocation, options, arguments[optind - 1]);
        enum parsed parsed = take(invocation, flags, code - FIRST_CODE, arguments);
        if (parsed != PARSED_WELL)
            return parsed;
    }
    invocation->operands = arguments + optind;
    invocation->operand_count = count - optind;
    return PARSED_WELL;
}
