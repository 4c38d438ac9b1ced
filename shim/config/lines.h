/* Reads a file, or text in memory, line by line in a small buffer. It never blocks: what is not a
 * file, such as a pipe or a terminal, is refused. */
#ifndef RETRYCAP_CONFIG_LINES_H
#define RETRYCAP_CONFIG_LINES_H

#include "config.h"
#include "span.h"

struct lines {
    int descriptor;     /* -1: all of the text is in `unread` */
    struct span unread; /* of `chunk` */
    uint32_t offset;    /* of the next chunk */
    uint32_t number;    /* of `line`, from 1 */
    bool after_return;
    bool cut;          /* `line` lacks its end */
    const char *fault; /* why reading stopped early; or NULL */
    struct span line;  /* without a BOM, indentation or line end; a NUL follows it */
    char buffer[FILE_PATH_SIZE + 128];
    char chunk[512];
};

/* The descriptor; or, negated, the errno. */
int lines_open(const char *path);
const char *lines_error(int error_number);

/* Takes over `descriptor`, or reads `snippet` if that is -1. */
void lines_begin(struct lines *lines, int descriptor, const char *snippet);
bool lines_next(struct lines *lines);
void lines_end(struct lines *lines);

#endif
