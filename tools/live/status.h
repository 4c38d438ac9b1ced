/* The forms in which `status` prints a snapshot on standard output. */
#ifndef RETRYCAP_LIVE_STATUS_H
#define RETRYCAP_LIVE_STATUS_H

#include "snapshot.h"

/* Lists at most `limit` destinations of each budget, and counts the rest. */
void status_text(const struct snapshot *snapshot, size_t limit);

void status_json(const struct snapshot *snapshot);
void status_prometheus(const struct snapshot *snapshot);

#endif
