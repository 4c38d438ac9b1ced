/* The right to feed a named budget, which one process on a machine has at a time. */
#ifndef RETRYCAP_FLEET_SEAT_H
#define RETRYCAP_FLEET_SEAT_H

#include "state.h"

struct seat {
    const struct settings *settings;
    struct state *state;
    int lock;
    char path[STATE_PATH_SIZE];
};

/* There is no file of settings->budget. */
bool seat_is_missing(const struct settings *settings);

/* Maps and locks that file, which it creates if it is missing. */
bool seat_take(struct seat *seat, const struct settings *settings, struct text *problem);
void seat_give_up(struct seat *seat);

/* The file has been removed or replaced, so programs that start now use another one. */
bool seat_is_lost(const struct seat *seat);

#endif
