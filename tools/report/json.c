#include "json.h"

#include "fatal.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

enum { KEY_SLOTS = 256, NESTING_MAX = 32, UNKNOWN = -2 };

struct json_reader {
    yajl_handle parser;
    const char *line;
    size_t length;
    bool whole; /* the outermost object ended at the last byte */
    int key;    /* of the next value */
    int depth;
    int parents[NESTING_MAX];
    struct key_slot {
        const char *word;
        size_t length;
        int key;
    } slots[KEY_SLOTS];
    struct json_members members;
    char unescaped[JSON_MEMBERS_MAX][JSON_TEXT_MAX];
};

/* The slot that holds the word, or else the free one where it belongs. */
static struct key_slot *key_slot(struct json_reader *reader, const char *word, size_t length)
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
    reader->key = slot->word && reader->parents[reader->depth] != UNKNOWN ? slot->key : UNKNOWN;
    return true;
}

static int add_member(struct json_reader *reader, enum json_type type, const char *text,
                      size_t length)
{
    if (reader->key < 0)
        return true;
    size_t index = reader->members.count;
    if (index == JSON_MEMBERS_MAX)
        return false;
    length = min_u64(length, JSON_TEXT_MAX);
    /* A string with escapes arrives in a buffer that the parser will use again. */
    if (length && (uintptr_t)text - (uintptr_t)reader->line >= reader->length)
        text = memcpy(reader->unescaped[index], text, length);
    reader->members.at[reader->members.count++] =
        (struct json_member){reader->key, reader->parents[reader->depth], type, text, length};
    return true;
}

static int on_string(void *reader, const unsigned char *text, size_t length)
{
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
    reader->parents[++reader->depth] = reader->key;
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
    reader->key = reader->parents[reader->depth--];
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

struct json_writer {
    yajl_gen generator;
};

static void print_to(void *file, const char *bytes, size_t length)
{
    (void)fwrite_unlocked(bytes, 1, length, file);
}

static yajl_gen after_key(struct json_writer *writer, const char *key)
{
    if (key)
        yajl_gen_string(writer->generator, (const unsigned char *)key, strlen(key));
    return writer->generator;
}

struct json_writer *json_writer_new(FILE *file)
{
    struct json_writer *writer = allocated(malloc(sizeof *writer));
    writer->generator = allocated(yajl_gen_alloc(NULL));
    yajl_gen_config(writer->generator, yajl_gen_print_callback, print_to, file);
    yajl_gen_config(writer->generator, yajl_gen_beautify, 1);
    yajl_gen_config(writer->generator, yajl_gen_indent_string, "  ");
    json_open(writer, NULL, JSON_OBJECT);
    return writer;
}

void json_writer_end(struct json_writer *writer)
{
    json_close(writer, JSON_OBJECT);
    yajl_gen_free(writer->generator);
    free(writer);
}

void json_open(struct json_writer *writer, const char *key, enum json_type type)
{
    (type == JSON_ARRAY ? yajl_gen_array_open : yajl_gen_map_open)(after_key(writer, key));
}

void json_close(struct json_writer *writer, enum json_type type)
{
    (type == JSON_ARRAY ? yajl_gen_array_close : yajl_gen_map_close)(writer->generator);
}

void json_string(struct json_writer *writer, const char *key, const char *value)
{
    yajl_gen_string(after_key(writer, key), (const unsigned char *)value, strlen(value));
}

void json_integer(struct json_writer *writer, const char *key, int64_t value)
{
    yajl_gen_integer(after_key(writer, key), value);
}

void json_boolean(struct json_writer *writer, const char *key, bool value)
{
    yajl_gen_bool(after_key(writer, key), value);
}

void json_decimal(struct json_writer *writer, const char *key, double value)
{
    char digits[32];
    yajl_gen generator = after_key(writer, key);
    if (!isfinite(value)) {
        yajl_gen_null(generator);
        return;
    }
    int length = snprintf(digits, sizeof digits, "%.15g", round(value * 1000) / 1000);
    yajl_gen_number(generator, digits, (size_t)length);
}
