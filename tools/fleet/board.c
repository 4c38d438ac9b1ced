/* What `status` shows of a fleet. */
#include "board.h"

const char *fleet_state_word(enum fleet_state state)
{
    static const char *const words[] = {
        [FLEET_LINKED] = "linked", [FLEET_FALLBACK] = "fallback", [FLEET_JOINING] = "joining"};
    return words[state];
}

void board_note_error(struct fleet_board *board, const char *error, uint64_t now_ns)
{
    for (size_t i = 0; i < FLEET_ERROR_SIZE; i++) {
        STORE(board->error[i], *error);
        error += *error != '\0';
    }
    STORE(board->error_ns, now_ns);
}

static void read_error(const struct fleet_board *board, char error[FLEET_ERROR_SIZE])
{
    for (size_t i = 0; i < FLEET_ERROR_SIZE - 1; i++) {
        char letter = LOAD(board->error[i]);
        error[i] = (char)(!letter || (letter >= ' ' && letter <= '~') ? letter : '?');
    }
    error[FLEET_ERROR_SIZE - 1] = '\0';
}

static uint64_t ago_ns(uint64_t then_ns, uint64_t now_ns)
{
    return then_ns ? excess(now_ns, then_ns) : NEVER;
}

bool fleet_look(const struct budget *budget, uint64_t now_ns, struct fleet_view *view)
{
    const struct fleet_tie *tie = &budget->fleet;
    const struct fleet_board *board = &tie->board;
    *view = (struct fleet_view){
        .state = now_ns < LOAD(tie->linked_until_ns) ? FLEET_LINKED : FLEET_FALLBACK,
        .running = now_ns < LOAD(board->running_until_ns),
        .retries_per_minute = LOAD(board->retries_per_minute),
        .burst = LOAD(board->burst),
        .members = LOAD(board->members),
        .missing = LOAD(board->missing),
        .tokens_milli = LOAD(board->tokens_milli),
        .heard_ago_ns = ago_ns(LOAD(board->heard_ns), now_ns),
        .local_milli = bucket_level(&budget->bucket, now_ns),
        .share = bucket_terms(&tie->share),
        .error_ago_ns = ago_ns(LOAD(board->error_ns), now_ns),
    };
    read_error(board, view->error);
    if (!budget_in_fleet(budget))
        view->state = FLEET_JOINING;
    if (view->state == FLEET_FALLBACK)
        view->local_milli += bucket_level(&tie->share, now_ns);
    return view->running || view->state != FLEET_JOINING;
}
