#include "json_reader.h"

#include "../common/fatal.h"

#include <string.h>
#include <yajl/yajl_parse.h>

enum { KEY_SLOTS = 1024, NESTING_MAX = 32, UNKNOWN = -2 };

struct json_reader {
    yajl_handle parser;
    const char *line;
    size_t length;
    bool whole; /* the outermost object ended at the last byte */
    int key;    /* of the next value */
    int parent; /* the key of what holds that value */
    int depth;
    int outer_parents[NESTING_MAX];
    struct key_slot {
        const char *word;
        size_t length;
        int key;
    } slots[KEY_SLOTS];
    struct json_members members;
    char unescaped[JSON_MEMBERS_MAX + 1][JSON_TEXT_MAX];
};

/* The slot that holds the word, or else the free one where it belongs. */
static inline struct key_slot *key_slot(struct json_reader *reader, const char *word, size_t length)
{
    size_t at = length ? length * 41 + (size_t)word[0] * 7 + (size_t)word[length - 1] : 0;
    for (;; at++) {
        struct key_slot *slot = &reader->slots[at % KEY_SLOTS];
        if (!slot->word || (slot->length == length && !memcmp(slot->word, word, length)))
            return slot;
    }
}

static int on_key(void *context, const unsigned char *word, size_t length)
{
    struct json_reader *reader = context;
    const struct key_slot *slot = key_slot(reader, (const char *)word, length);
    reader->key = slot->word && reader->parent != UNKNOWN ? slot->key : UNKNOWN;
    return true;
}

static inline int add_member(struct json_reader *reader, enum json_type type, const char *text,
                             size_t length)
{
    if (reader->key < 0)
        return true;
    size_t index = reader->members.count;
    if (index == JSON_MEMBERS_MAX)
        return false;
    reader->members.count++;
    reader->members.at[index] = (struct json_member){reader->key, reader->parent, type, text,
                                                     min_u64(length, JSON_TEXT_MAX)};
    return true;
}

/* A string with escapes arrives in a buffer that the parser will use again. */
COLD static int add_unescaped(struct json_reader *reader, const char *text, size_t length)
{
    char *copy = reader->unescaped[reader->members.count];
    memcpy(copy, text, min_u64(length, JSON_TEXT_MAX));
    return add_member(reader, JSON_STRING, copy, length);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct json_reader *reader = context;
    if ((uintptr_t)text - (uintptr_t)reader->line >= reader->length && length)
        return add_unescaped(reader, (const char *)text, length);
    return add_member(reader, JSON_STRING, (const char *)text, length);
}

static int on_number(void *reader, const char *text, size_t length)
{
    return add_member(reader, JSON_NUMBER, text, length);
}

static int on_boolean(void *reader, int value)
{
    return add_member(reader, value ? JSON_TRUE : JSON_FALSE, "", 0);
}

static int descend(struct json_reader *reader, enum json_type type)
{
    if (reader->depth + 1 == NESTING_MAX || !add_member(reader, type, "", 0))
        return false;
    reader->outer_parents[reader->depth++] = reader->parent;
    reader->parent = reader->key;
    return true;
}

static int on_object(void *reader)
{
    return descend(reader, JSON_OBJECT);
}

static int on_array(void *reader)
{
    return descend(reader, JSON_ARRAY);
}

static int on_end(void *context)
{
    struct json_reader *reader = context;
    reader->key = reader->parent;
    reader->parent = reader->outer_parents[--reader->depth];
    if (reader->depth)
        return true;
    reader->whole = yajl_get_bytes_consumed(reader->parser) == reader->length;
    return reader->whole;
}

static void start_parser(struct json_reader *reader)
{
    static const yajl_callbacks callbacks = {
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    reader->parser = allocated(yajl_alloc(&callbacks, NULL, reader));
    /* One parser serves line after line, until a bad one leaves it in the middle of a value. */
    yajl_config(reader->parser, yajl_allow_multiple_values, 1);
    yajl_config(reader->parser, yajl_dont_validate_strings, 1);
}

struct json_reader *json_reader_new(const char *const *keys, size_t count)
{
    struct json_reader *reader = allocated(calloc(1, sizeof *reader));
    for (size_t key = 0; key < count; key++) {
        size_t length = strlen(keys[key]);
        *key_slot(reader, keys[key], length) = (struct key_slot){keys[key], length, (int)key};
    }
    start_parser(reader);
    return reader;
}

void json_reader_free(struct json_reader *reader)
{
    yajl_free(reader->parser);
    free(reader);
}

const struct json_members *json_read(struct json_reader *reader, const char *bytes, size_t length)
{
    if (!length || bytes[0] != '{')
        return NULL;
    reader->line = bytes;
    reader->length = length;
    reader->whole = false;
    reader->key = JSON_TOP;
    reader->depth = 0;
    reader->members.count = 0;
    if (yajl_parse(reader->parser, (const unsigned char *)bytes, length) == yajl_status_ok &&
        reader->whole)
        return &reader->members;
    yajl_free(reader->parser);
    start_parser(reader);
    return NULL;
}
