/* The fleet process's side of the board through which other subcommands see and steer it. */
#ifndef RETRYCAP_FLEET_BOARD_H
#define RETRYCAP_FLEET_BOARD_H

#include "link.h"

enum order_kind { ORDER_NONE, ORDER_SET, ORDER_RESET };

struct order {
    enum order_kind kind;
    uint32_t retries_per_minute; /* or NO_LIMIT: as it is */
    uint32_t burst;
    uint32_t serial;
};

enum answer {
    ANSWER_DONE = 1,
    ANSWER_NOT_SENT,
    ANSWER_UNCONFIRMED,
};

/* Removes and returns the waiting order, if any. Whoever gave it waits for order_answer(). */
struct order order_take(struct fleet_board *board);
void order_answer(struct fleet_board *board, const struct order *order, enum answer answer);

void board_note_error(struct fleet_board *board, const char *error, uint64_t now_ns);

#endif
