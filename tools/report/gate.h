/* --fail-above: limits that turn a report into an exit status. */
#ifndef RETRYCAP_REPORT_GATE_H
#define RETRYCAP_REPORT_GATE_H

#include "report.h"

enum measure { MEASURE_AMPLIFICATION, MEASURE_RETRIES_PER_RUN, MEASURE_COUNT };

struct gate {
    double limits[MEASURE_COUNT];
};

/* `text` is NAME=NUMBER pairs with commas between them, or NULL for no limits. */
bool gate_parse(struct gate *gate, const char *text);

/* Names on standard error each limit that the report is above. */
bool gate_passes(const struct gate *gate, const struct report *report);

#endif
