/* The part of the table of settings that is for people, and stays out of the shim. */
#ifndef RETRYCAP_CLI_KEYS_H
#define RETRYCAP_CLI_KEYS_H

#include "../common/say.h"
#include "config.h"

struct key_help {
    const char *placeholder; /* "" if the flag needs no value */
    const char *meaning;     /* with `backquotes` around keys and values */
};

extern const struct key_help key_helps[KEY_COUNT];

/* As config_add_name() and config_add_accepted(). */
struct phrase key_spelling(enum key key, enum source source);
struct phrase key_accepted(enum key key);

/* As a file would give it; "the rate" for `burst`. */
struct phrase key_default(enum key key);

/* Settings that hold `value` for the key, until the next call; NULL if it is not accepted. */
const struct settings *key_try(enum key key, const char *value);

#endif
