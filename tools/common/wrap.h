/* Fits text to a terminal. */
#ifndef RETRYCAP_COMMON_WRAP_H
#define RETRYCAP_COMMON_WRAP_H

#include <stdio.h>

/* Prints UTF-8 in lines of 80 columns, going on from `column` and indenting the lines after the
 * first. It keeps the text's own newlines, and ends the last line. */
void wrap(FILE *out, const char *text, int column, int indent);

#endif
