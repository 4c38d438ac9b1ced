/* UTC dates. libc's conversions take the time zone lock, which a signal handler must not. */
#ifndef RETRYCAP_CALENDAR_H
#define RETRYCAP_CALENDAR_H

#include "text.h"

enum { DAY_SECONDS = 86400 };

/* Days from 1970-01-01 to a date in or after the year 1. Months count from 1. */
int64_t calendar_days(int64_t year, unsigned month, unsigned day);

/* RFC 3339, in microseconds. */
void text_add_timestamp(struct text *text, uint64_t wall_ns);

#endif
