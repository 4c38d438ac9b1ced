/* The log's fields: where each belongs in an event, and which values it may have. */
#ifndef RETRYCAP_REPORT_FIELDS_H
#define RETRYCAP_REPORT_FIELDS_H

#include "event.h"

enum form {
    FORM_NUMBER,
    FORM_SIGNED,
    FORM_MILLISECONDS, /* stored in nanoseconds */
    FORM_HEX,
    FORM_WORD,
    FORM_FLAG,
    FORM_TIME,
    FORM_TEXT,
    FORM_GROUP, /* holds other fields */
};

/* The fields that the parser refers to by name come first. */
enum field_name {
    FIELD_VERSION,
    FIELD_EVENT,
    FIELD_TIME,
    FIELD_RUN,
    FIELD_CALL,
    FIELD_DEPTH,
    FIELD_DECISION,
    FIELD_HOST,
    FIELD_STATUS,
    FIELD_LAYERS,
    FIELD_JOB,
    FIELD_JOB_PROGRAM,
    FIELD_JOB_RETRIES,
    FIELD_COUNT = 47
};

struct field {
    const char *key;
    enum form form;
    uint8_t events;  /* a bit for each enum event_type that has it */
    uint8_t size;    /* of its place in struct event; for a text, its enum event_text */
    uint16_t offset; /* of that place; for a text, its greatest length */
    uint8_t word_count;
    const char *const *words;
    int parent; /* the group that it is in; 0: none */
};

extern const struct field fields[];

#endif
