/* Finds waves: calls to one destination that failed together and came back together. */
#ifndef RETRYCAP_REPORT_LOCKSTEP_H
#define RETRYCAP_REPORT_LOCKSTEP_H

#include "findings.h"
#include "sorter.h"

/* Notes a retry that came after `pause_ns`. `destination` differs between destinations. */
void lockstep_add(struct sorter *pauses, uint64_t destination, const struct event *retry,
                  uint64_t pause_ns);

void lockstep_find(struct sorter *pauses, struct finding *finding);

#endif
