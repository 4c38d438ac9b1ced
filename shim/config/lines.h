/* The lines of a settings file, or of text in memory. It never blocks: a pipe or a terminal is
 * refused unread. */
#ifndef RETRYCAP_CONFIG_LINES_H
#define RETRYCAP_CONFIG_LINES_H

#include "span.h"

struct lines {
    struct span unread; /* a NUL follows it */
    struct span line;   /* without a BOM, or blanks at either end */
    uint32_t number;    /* of `line`, from 1 */
    const char *fault;  /* why the text is missing or ends early; or NULL */
};

/* Reads the file whole and closes it. Its text lasts until the next file is read. */
struct lines lines_of_file(int descriptor);

/* False at the end, or after a fault. */
bool lines_next(struct lines *lines);

/* What an errno means for a settings file. */
const char *lines_error(int error_number);

#endif
