/* JSON in and out. Nothing else in the report knows which library does the work. */
#ifndef RETRYCAP_REPORT_JSON_H
#define RETRYCAP_REPORT_JSON_H

#include "base.h"

#include <stdio.h>

enum { JSON_MEMBERS_MAX = 96, JSON_TEXT_MAX = 1024, JSON_TOP = -1 };

enum json_type { JSON_STRING, JSON_NUMBER, JSON_TRUE, JSON_FALSE, JSON_OBJECT, JSON_ARRAY };

/* An element of an array has the array's key, and that key as its parent too. */
struct json_member {
    int key;    /* an index into the reader's keys */
    int parent; /* the key of the object or array that holds it; or JSON_TOP */
    enum json_type type;
    const char *text; /* of a string or number: no NUL, and cut to JSON_TEXT_MAX */
    size_t length;
};

/* Members in the order written, without nulls and whatever is under an unknown key. */
struct json_members {
    size_t count;
    struct json_member at[JSON_MEMBERS_MAX];
};

/* Takes up to 100 keys, which must outlive the reader. */
struct json_reader *json_reader_new(const char *const *keys, size_t count);
void json_reader_free(struct json_reader *reader);

/* NULL unless the bytes are exactly one object. The result is good until the next call. */
const struct json_members *json_read(struct json_reader *reader, const char *bytes, size_t length);

/* A writer begins an object, and json_writer_end() ends it. `key` is NULL inside an array. */
struct json_writer *json_writer_new(FILE *file);
void json_writer_end(struct json_writer *writer);
void json_open(struct json_writer *writer, const char *key, enum json_type type);
void json_close(struct json_writer *writer, enum json_type type);
void json_string(struct json_writer *writer, const char *key, const char *value);
void json_integer(struct json_writer *writer, const char *key, int64_t value);
void json_boolean(struct json_writer *writer, const char *key, bool value);

/* To three decimals; null if it is not finite. */
void json_decimal(struct json_writer *writer, const char *key, double value);

#endif
