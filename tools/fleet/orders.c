/* Carries `set` and `reset` to the fleet process. An order is one word, so that it is either all
 * there or not at all, and whoever swaps it out owns it: the fleet process to carry it out, or its
 * giver to withdraw it. */
#include "../common/say.h"
#include "board.h"

#include "clock.h"

enum { FIGURE_BITS = 20, FIGURE_MASK = (1 << FIGURE_BITS) - 1, KIND_BITS = 2, ANSWER_BITS = 2 };
_Static_assert((int)RATE_MAX < (int)FIGURE_MASK, "all ones is left for NO_LIMIT");

#define PATIENCE_NS (5 * SECOND_NS)
#define POLL_NS (5 * MS_NS)

static uint64_t pack(const struct order *order)
{
    uint64_t word = (uint64_t)order->serial << KIND_BITS | order->kind;
    word = word << FIGURE_BITS | (order->retries_per_minute & FIGURE_MASK);
    return word << FIGURE_BITS | (order->burst & FIGURE_MASK);
}

static uint32_t figure_in(uint64_t bits)
{
    return (bits & FIGURE_MASK) > RATE_MAX ? NO_LIMIT : bits & FIGURE_MASK;
}

struct order order_take(struct fleet_board *board)
{
    uint64_t word = SWAP(board->order, 0);
    uint64_t head = word >> 2 * FIGURE_BITS;
    uint64_t kind = head % (1 << KIND_BITS);
    return (struct order){.kind = kind <= ORDER_RESET ? (enum order_kind)kind : ORDER_NONE,
                          .retries_per_minute = figure_in(word >> FIGURE_BITS),
                          .burst = figure_in(word),
                          .serial = (uint32_t)(head >> KIND_BITS)};
}

void order_answer(struct fleet_board *board, const struct order *order, enum answer answer)
{
    atomic_store(&board->answers[order->serial % FLEET_ANSWERS_MAX],
                 order->serial << ANSWER_BITS | answer);
}

/* 0 if the fleet process never took the order. */
static unsigned await_answer(struct fleet_board *board, struct order *order)
{
    order->serial = (ADD(board->orders, 1) & FIGURE_MASK) + 1;
    uint64_t word = pack(order);
    bool posted = false;
    for (uint64_t until_ns = clock_now_ns() + PATIENCE_NS; clock_now_ns() < until_ns;) {
        uint64_t none = 0;
        posted = posted || CAS(board->order, &none, word);
        clock_sleep_until(clock_now_ns() + POLL_NS);
        uint32_t answer = atomic_load(&board->answers[order->serial % FLEET_ANSWERS_MAX]);
        if (posted && answer >> ANSWER_BITS == order->serial)
            return answer % (1 << ANSWER_BITS);
    }
    return !posted || CAS(board->order, &word, 0) ? 0 : ANSWER_UNCONFIRMED;
}

static bool give(struct budget *budget, struct order order, struct text *problem)
{
    static const char *const causes[] = {
        [0] = "nothing changed: the budget is in a fleet, and `retrycap fleet` is not running here",
        [ANSWER_NOT_SENT] = "nothing changed: this machine has no link to the fleet",
        [ANSWER_UNCONFIRMED] = "Redis did not confirm the change, but may still make it",
    };
    struct fleet_view view;
    fleet_look(budget, clock_now_ns(), &view);
    unsigned answer = view.running ? await_answer(&budget->fleet.board, &order) : 0;
    if (answer == ANSWER_DONE)
        return true;
    text_add(problem, causes[answer]);
    fleet_look(budget, clock_now_ns(), &view);
    if (answer && view.error[0])
        say_problem(problem, ": %s", view.error);
    return false;
}

bool fleet_set(struct budget *budget, uint32_t retries_per_minute, uint32_t burst,
               struct text *problem)
{
    return give(budget, (struct order){ORDER_SET, retries_per_minute, burst, 0}, problem);
}

bool fleet_reset(struct budget *budget, struct text *problem)
{
    return give(budget, (struct order){.kind = ORDER_RESET}, problem);
}
