/* The part of the table of settings that is for people, and stays out of the shim. */
#include "help.h"

#define KEY_HELP(id, name, place, values, initial, placeholder, meaning) {placeholder, meaning},
const struct key_help key_helps[KEY_COUNT] = {CONFIG_KEYS(KEY_HELP)};

void help_add_default(struct text *text, enum key key)
{
    static struct settings defaults;
    config_read(&defaults, &(struct config_input){.snippet = ""}, NULL, text);
    if (key == KEY_BURST)
        text_add(text, "the rate");
    else if (key == KEY_STRICT)
        text_add(text, "false");
    else
        config_add_value(text, key, &defaults, &defaults.general);
}
