#include "json.h"

#include "fatal.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>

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

void json_count(struct json_writer *writer, const char *key, uint64_t count)
{
    json_integer(writer, key, (int64_t)min_u64(count, INT64_MAX));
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
