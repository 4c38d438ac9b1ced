/* Reads settings: flag beats variable beats file beats default. Nothing here allocates, blocks,
 * depends on the locale or changes errno, and a problem is always printable ASCII. One thread at
 * a time may read a file. */
#ifndef RETRYCAP_CONFIG_H
#define RETRYCAP_CONFIG_H

#include "config_keys.h"
#include "text.h"

#define VARIABLE_PREFIX "RETRYCAP_"
#define CONFIG_VARIABLE "RETRYCAP_CONFIG"
#define CONFIG_DEFAULT_PATH "/etc/retrycap.ini"

enum { CONFIG_FILE_MAX = 64 * 1024, KEY_NAME_SIZE = 20 };

/* Fills `settings`, which must be all zeros, from the file and the variables in `environment`.
 * If anything is wrong it adds the first problem to `problem` and returns false; `settings` is
 * then still usable, but observes at most and joins no named budget. */
bool config_load(struct settings *settings, char *const *environment, struct text *problem);

/* The rest is for the command. */

#define KEY_ID(id, ...) KEY_##id,
enum key { CONFIG_KEYS(KEY_ID) KEY_COUNT };
#undef KEY_ID

enum source {
    SOURCE_DEFAULT,
    SOURCE_GENERAL, /* a section inherits it */
    SOURCE_RATE,    /* burst follows retries_per_minute */
    SOURCE_STRICT,
    SOURCE_FILE,
    SOURCE_VARIABLE,
    SOURCE_FLAG,
};

struct origin {
    enum source source;
    uint32_t line; /* for SOURCE_FILE */
};

/* Where the values of one policy came from. */
struct origins {
    struct origin keys[KEY_COUNT];
    uint32_t line; /* of a section's header */
    bool strict;   /* the value of KEY_STRICT, which is not in the settings */
};

struct provenance {
    const char *path;         /* of the file that was read; or NULL */
    bool relative[KEY_COUNT]; /* the value was a path from the working directory */
    struct origins general;
    struct origins sections[SECTIONS_MAX];
};

/* Any of these may be NULL. */
struct config_input {
    char *const *environment;
    const char *path;         /* beats CONFIG_VARIABLE */
    const char *snippet;      /* INI text that stands in for the file */
    const char *const *flags; /* KEY_COUNT values by enum key, NULL where none is given */
};

/* As config_load(), but `problems` gets all of them, one to a line. `provenance` is all zeros, or
 * NULL. With only `snippet` set (to "", if only `flags` matter) nothing on the machine is read. */
bool config_read(struct settings *settings, const struct config_input *input,
                 struct provenance *provenance, struct text *problems);

/* Checks one value as the file does and stores it in the general settings. No other key follows
 * it: `burst` and the keys of `strict` stay as they are. */
bool config_set(struct settings *settings, enum key key, const char *value, struct text *problem);

/* KEY_COUNT if there is none. Letter case is ignored, and '-' is '_'. */
enum key config_find_key(const char *name, size_t length);
enum key config_nearest_key(const char *name, size_t length);

/* Lower is nearer: small for a slip of the finger, or for the start of `known`. */
unsigned config_distance(const char *typed, size_t length, const char *known);

const char *config_key_name(enum key key);
bool config_key_is_general(enum key key);

/* The key as `source` spells it: "max_wait", "RETRYCAP_MAX_WAIT" or "--max-wait". */
void config_add_name(struct text *text, enum key key, enum source source);

/* "off, observe or enforce", "a whole number from 0 to 1000000". */
void config_add_accepted(struct text *text, enum key key);

/* The key's keywords with spaces between them, for shell completion; may be "". */
const char *config_key_words(enum key key);

/* The value as a file would give it. `policy` is the general one or a section's. Not for
 * KEY_STRICT. */
void config_add_value(struct text *text, enum key key, const struct settings *settings,
                      const struct policy *policy);

#endif
