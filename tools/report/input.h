/* The logs that the user named. */
#ifndef RETRYCAP_REPORT_INPUT_H
#define RETRYCAP_REPORT_INPUT_H

#include "report.h"

/* Adds every record to the report; "-" is standard input. Names skipped lines on standard error.
 * False, after saying why, if a log cannot be used or none has a record. */
bool input_read(struct report *report, char *const *paths, size_t count);

#endif
