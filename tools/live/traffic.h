/* Turns two snapshots into rates, and puts the busiest first. */
#ifndef RETRYCAP_LIVE_TRAFFIC_H
#define RETRYCAP_LIVE_TRAFFIC_H

#include "snapshot.h"

enum figure { FIGURE_RATES, FIGURE_TOTALS };

/* The columns that a table can be sorted by: its names, a counter, or all that went wrong. */
enum { BY_NAME = COUNTER_COUNT, BY_TROUBLE, BY_COUNT };

struct order {
    int column;         /* an enum counter, BY_NAME or BY_TROUBLE */
    enum figure figure; /* the other breaks ties */
    bool reversed;
};

/* Sets the rates of `now` from what has been counted since `before`. */
void snapshot_measure(struct snapshot *now, const struct snapshot *before);

/* Sorts the budgets, and the destinations of each. Figures fall and names rise. */
void snapshot_sort(struct snapshot *snapshot, struct order order);

#endif
