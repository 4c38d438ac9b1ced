#include "keys.h"

#include <string.h>

#define FIELD(owner, field) .offset = offsetof(owner, field), .size = sizeof(((owner *)0)->field)
#define ROW_POLICY(field) .scope = SCOPE_POLICY, FIELD(struct policy, field)
#define ROW_GENERAL(field) .scope = SCOPE_GENERAL, FIELD(struct settings, field)
#define ROW_PRESET .scope = SCOPE_PRESET

#define ROW_CHOICE(list) .type = TYPE_CHOICE, .words = {list}
#define ROW_SWITCH .type = TYPE_SWITCH, .words = "false true"
#define ROW_NUMBER(from, to) .type = TYPE_NUMBER, .least = (from), .most = (to)
#define ROW_NUMBER_OR(word, value, from, to) \
    ROW_NUMBER(from, to), .words = {word}, .worded = (value)
#define ROW_RATIO .type = TYPE_RATIO, .most = 1000, .words = "off"
#define ROW_DURATION(from) .type = TYPE_DURATION, .least = (from), .most = DURATION_MAX_NS
#define ROW_DURATION_OR(word, value) \
    ROW_DURATION((value) ? MS_NS : 0), .words = {word}, .worded = (value)
#define ROW_BACKOFF .type = TYPE_BACKOFF, .least = MS_NS, .most = DURATION_MAX_NS, .words = "off"
#define ROW_STATUSES .type = TYPE_STATUSES, .words = "none"
#define ROW_LOG_TARGET .type = TYPE_LOG, .words = "stderr off"
#define ROW_NAME .type = TYPE_NAME, .words = "none"
#define ROW_FOLDER .type = TYPE_FOLDER, .words = "auto"

#define ROW(id, key_name, place, values, ...) {.name = {key_name}, ROW_##place, ROW_##values},
const struct key_row key_rows[KEY_COUNT] = {CONFIG_KEYS(ROW)};

_Static_assert(KEY_COUNT <= 31, "a set of keys is one word");
_Static_assert(sizeof(enum mode) == sizeof(uint32_t), "a choice is stored as a number");

#define FIELD_POLICY(field) settings->general.field
#define FIELD_GENERAL(field) settings->field
#define FIELD_PRESET strict
#define SET_DEFAULT(id, name, place, values, value, ...) \
    { \
        static const __typeof__(FIELD_##place) initial = value; \
        if (sizeof initial != NAME_SIZE && sizeof initial != FILE_PATH_SIZE) \
            memcpy(&FIELD_##place, &initial, sizeof initial); \
    }

void keys_set_defaults(struct settings *settings)
{
    /* Names and paths start empty, and are left alone so that their pages stay untouched. */
    bool strict;
    CONFIG_KEYS(SET_DEFAULT)
}

const char *config_key_name(enum key key)
{
    return key_rows[key].name;
}

const char *config_key_words(enum key key)
{
    return key_rows[key].words;
}

bool config_key_is_general(enum key key)
{
    return key_rows[key].scope == SCOPE_GENERAL;
}

static char plain(char letter)
{
    return (char)(letter == '-' ? '_' : lower_case(letter));
}

enum key config_find_key(const char *name, size_t length)
{
    if (!length || length >= KEY_NAME_SIZE)
        return KEY_COUNT;
    for (enum key key = 0; key < KEY_COUNT; key++) {
        const char *known = key_rows[key].name;
        if (known[length] || !known[length - 1])
            continue;
        size_t same = 0;
        while (same < length && (name[same] == known[same] || plain(name[same]) == known[same]))
            same++;
        if (same == length)
            return key;
    }
    return KEY_COUNT;
}

/* The edit distance to some start of `known`, plus a little for each letter after that start. */
unsigned config_distance(const char *typed, size_t length, const char *known)
{
    enum { LETTERS_MAX = 40, EDIT = 4 };
    uint8_t edits[LETTERS_MAX + 1];
    size_t known_length = min_u64(strlen(known), LETTERS_MAX);
    for (size_t j = 0; j <= known_length; j++)
        edits[j] = (uint8_t)j;
    for (size_t i = 0; i < length && i < LETTERS_MAX; i++) {
        uint64_t diagonal = edits[0]++;
        for (size_t j = 1; j <= known_length; j++) {
            uint64_t replaced = diagonal + (plain(typed[i]) != plain(known[j - 1]));
            diagonal = edits[j];
            edits[j] = (uint8_t)min_u64(replaced, 1 + min_u64(edits[j], edits[j - 1]));
        }
    }
    uint64_t best = UINT32_MAX;
    for (size_t j = 0; j <= known_length; j++)
        best = min_u64(best, (uint64_t)edits[j] * EDIT + known_length - j);
    return (unsigned)best;
}

enum key config_nearest_key(const char *name, size_t length)
{
    enum key nearest = 0;
    for (enum key key = 1; key < KEY_COUNT; key++)
        if (config_distance(name, length, key_rows[key].name) <
            config_distance(name, length, key_rows[nearest].name))
            nearest = key;
    return nearest;
}

void config_add_name(struct text *text, enum key key, enum source source)
{
    text_add(text, source == SOURCE_VARIABLE ? VARIABLE_PREFIX : source == SOURCE_FLAG ? "--" : "");
    for (const char *at = key_rows[key].name; *at; at++) {
        char letter = *at;
        if (source == SOURCE_VARIABLE && letter != '_')
            letter = (char)(letter - 'a' + 'A');
        else if (source == SOURCE_FLAG && letter == '_')
            letter = '-';
        text_add_char(text, letter);
    }
}
