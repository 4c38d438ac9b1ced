/* Reads RFC 3339 times from 1970 to 2200, with a space or a T and in any zone. */
#ifndef RETRYCAP_REPORT_TIMESTAMP_H
#define RETRYCAP_REPORT_TIMESTAMP_H

#include "base.h"

/* The last one seen, since finding its time is slow. It starts as zeros. */
struct minute {
    char text[sizeof "2027-01-04T09:30" - 1];
    uint64_t time_ns;
};

/* False unless the bytes are exactly one time. */
bool timestamp_read(struct minute *last, const char *text, size_t length, uint64_t *time_ns);

#endif
