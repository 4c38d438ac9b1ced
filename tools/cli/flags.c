#include "flags.h"

#include "keys.h"

#include <stdio.h>
#include <string.h>

static const struct command_option config_option = {"config", "FILE",
                                                    "the settings file (default: " CONFIG_VARIABLE
                                                    ", else " CONFIG_DEFAULT_PATH " if it exists)"};
static const struct command_option help_option = {"help", NULL, "show this help"};

static void describe_option(struct flag *flag, const struct command_option *option)
{
    snprintf(flag->name, sizeof flag->name, "--%s", option->name);
    snprintf(flag->help, sizeof flag->help, "%s", option->help);
    flag->placeholder = option->placeholder ? option->placeholder : "";
    flag->key = KEY_COUNT;
}

static void describe_setting(struct flag *flag, enum key key)
{
    struct text name = text_in(flag->name, sizeof flag->name);
    struct text help = text_in(flag->help, sizeof flag->help);
    bool has_choices = key != KEY_STRICT && strchr(config_key_words(key), ' ');
    config_add_name(&name, key, SOURCE_FLAG);
    text_add(&help, say("%s (%s%sdefault: %s)", key_helps[key].meaning,
                        has_choices ? key_accepted(key).text : "", has_choices ? "; " : "",
                        key_default(key).text)
                        .text);
    flag->placeholder = key_helps[key].placeholder;
    flag->key = key;
}

size_t flags_list(const struct command *command, struct flag flags[FLAGS_MAX])
{
    size_t count = 0;
    for (const struct command_option *option = command->options; option && option->name; option++)
        describe_option(&flags[count++], option);
    if (command->setting_flags)
        describe_option(&flags[count++], &config_option);
    describe_option(&flags[count++], &help_option);
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (command->setting_flags & SETTING_FLAG(key))
            describe_setting(&flags[count++], key);
    return count;
}
