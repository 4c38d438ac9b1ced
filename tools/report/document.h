/* The report for people. layout.c says what is in it, once; a medium draws each kind of part, and
 * escapes every text that it is given. */
#ifndef RETRYCAP_REPORT_DOCUMENT_H
#define RETRYCAP_REPORT_DOCUMENT_H

#include "explain.h"

#include <stdio.h>

/* A table's rows each have a name, and then a cell for each column. */
struct column {
    const char *title; /* NULL ends the list */
    int width;         /* on a terminal */
};

struct fact {
    const char *name;
    struct word value;
    struct phrase note;
};

struct medium {
    void (*begin)(FILE *out, const struct summary *summary, const char *scope);
    void (*heading)(FILE *out, const char *title);
    void (*paragraph)(FILE *out, const char *text);
    void (*point)(FILE *out, const char *title, const char *text); /* the title may be NULL */
    void (*facts)(FILE *out, const struct fact *facts, size_t count);
    void (*timeline)(FILE *out, const struct timeline *timeline);
    void (*tree)(FILE *out, const struct story *story, const char *caption);
    void (*table)(FILE *out, const struct column *columns);
    void (*row)(FILE *out, const struct column *columns, const char *name,
                const struct word *cells);
    void (*table_end)(FILE *out);
    void (*code)(FILE *out, const char *lines);
    void (*end)(FILE *out);
};

extern const struct medium terminal_medium, page_medium;
extern const char *const lane_titles[LANE_COUNT];

void write_document(FILE *out, const struct medium *medium, const struct report *report);
void write_json(FILE *out, const struct report *report);

#endif
