/* The table of keys as the code reads it. It holds no pointers, so it costs no relocations. */
#ifndef RETRYCAP_CONFIG_KEYS_TABLE_H
#define RETRYCAP_CONFIG_KEYS_TABLE_H

#include "config.h"
#include "span.h"

enum value_type {
    TYPE_CHOICE,
    TYPE_SWITCH,
    TYPE_NUMBER,
    TYPE_RATIO,
    TYPE_DURATION,
    TYPE_BACKOFF,
    TYPE_STATUSES,
    TYPE_LOG,
    TYPE_NAME,
    TYPE_FOLDER,
};

enum key_scope { SCOPE_POLICY, SCOPE_GENERAL, SCOPE_PRESET };

struct key_row {
    char name[KEY_NAME_SIZE];
    char words[36]; /* a choice's words; for other types, the word for `worded` */
    uint8_t type;
    uint8_t scope;
    uint16_t offset; /* in struct policy or struct settings, by scope */
    uint16_t size;
    uint64_t least, most, worded;
};

extern const struct key_row key_rows[KEY_COUNT];

enum { STATUS_LEAST = 400, STATUS_MOST = 599 };

/* Sets the general settings to the table's defaults. */
void keys_set_defaults(struct settings *settings);

/* Where the key's value is kept. */
static inline void *key_field(enum key key, const struct settings *settings,
                              const struct policy *policy)
{
    const struct key_row *row = &key_rows[key];
    return (row->scope == SCOPE_GENERAL ? (char *)settings : (char *)policy) + row->offset;
}

/* Where a value is to go. */
struct target {
    struct settings *settings;
    struct policy *policy;
    const char *home; /* for "~/"; or NULL */
    bool strict;      /* takes the value of KEY_STRICT */
    bool relative;    /* set if the value was a relative path */
};

/* Stores the value and returns NULL; or leaves the target as it was and returns what is wrong
 * with the value, which is "" if the accepted values say it all. */
const char *value_store(struct target *target, enum key key, struct span value);

/* The same, for `log` and `state_dir`, once the value is known to be a path. */
const char *path_store(struct target *target, char path[FILE_PATH_SIZE], struct span value);

/* The same, for a section's `host`. */
const char *host_store(struct section *section, struct span value);

/* Says that value_store() refused the value for `cause`, and what it accepts. */
void value_complain(struct text *text, enum key key, enum source source, struct span value,
                    const char *cause);

#endif
