/* Writes indented JSON. No caller knows which library does the work. */
#ifndef RETRYCAP_COMMON_JSON_H
#define RETRYCAP_COMMON_JSON_H

#include "base.h"

#include <stdio.h>

enum json_type { JSON_STRING, JSON_NUMBER, JSON_TRUE, JSON_FALSE, JSON_OBJECT, JSON_ARRAY };

/* A writer begins an object, and json_writer_end() ends it. `key` is NULL inside an array. */
struct json_writer *json_writer_new(FILE *file);
void json_writer_end(struct json_writer *writer);
void json_open(struct json_writer *writer, const char *key, enum json_type type);
void json_close(struct json_writer *writer, enum json_type type);
void json_string(struct json_writer *writer, const char *key, const char *value);
void json_integer(struct json_writer *writer, const char *key, int64_t value);
void json_count(struct json_writer *writer, const char *key, uint64_t count);
void json_boolean(struct json_writer *writer, const char *key, bool value);

/* To three decimals; null if it is not finite. */
void json_decimal(struct json_writer *writer, const char *key, double value);

#endif
