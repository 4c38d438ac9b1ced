/* Finds known keys in a line of JSON. No caller knows which library does the work. */
#ifndef RETRYCAP_REPORT_JSON_READER_H
#define RETRYCAP_REPORT_JSON_READER_H

#include "../common/json.h"

enum { JSON_MEMBERS_MAX = 96, JSON_TEXT_MAX = 1024, JSON_TOP = -1 };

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

#endif
