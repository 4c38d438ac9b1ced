/* Draws `top` with ncurses, at whatever size the terminal has. */
#ifndef RETRYCAP_LIVE_SCREEN_H
#define RETRYCAP_LIVE_SCREEN_H

#include "history.h"
#include "traffic.h"

/* What the keys change. */
struct screen {
    const char *folder;
    struct order order;
    uint64_t selected; /* a budget's instance, so that the choice follows it through a sort */
    size_t page;       /* of its destinations */
    bool paused;
};

/* Sorts the newest snapshot and draws it. A selection or page that no longer exists is mended. */
void screen_draw(struct screen *screen, const struct history *history);

#endif
