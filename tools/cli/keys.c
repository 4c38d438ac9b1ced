#include "keys.h"

#define KEY_HELP(id, name, place, values, initial, placeholder, meaning) {placeholder, meaning},
const struct key_help key_helps[KEY_COUNT] = {CONFIG_KEYS(KEY_HELP)};

struct phrase key_spelling(enum key key, enum source source)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    config_add_name(&text, key, source);
    return phrase;
}

struct phrase key_accepted(enum key key)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    config_add_accepted(&text, key);
    return phrase;
}

struct phrase key_default(enum key key)
{
    static struct settings defaults;
    struct phrase phrase;
    struct text text = text_of(&phrase);
    config_read(&defaults, &(struct config_input){.snippet = ""}, NULL, &text);
    if (key == KEY_BURST)
        text_add(&text, "the rate");
    else if (key == KEY_STRICT)
        text_add(&text, "false");
    else
        config_add_value(&text, key, &defaults, &defaults.general);
    return phrase;
}

const struct settings *key_try(enum key key, const char *value)
{
    static struct settings scratch;
    struct text unheard = text_in((char[1]){0}, 1);
    return config_set(&scratch, key, value, &unheard) ? &scratch : NULL;
}
