/* `retrycap top`: takes a snapshot each interval, and keys in between. */
#include "clock.h"
#include "lookup.h"
#include "screen.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_INTERVAL };

#define INTERVAL_MIN_NS (100 * MS_NS)

static void select_by(struct screen *screen, const struct snapshot *snapshot, int step)
{
    const struct budget_view *budget = snapshot_find(snapshot, screen->selected);
    size_t index = budget ? (size_t)(budget - snapshot->budgets + step) : SIZE_MAX;
    if (index >= snapshot->budget_count)
        return;
    screen->selected = snapshot->budgets[index].instance;
    screen->page = 0;
}

static void obey(struct screen *screen, const struct snapshot *snapshot, int key)
{
    struct order *order = &screen->order;
    switch (key) {
    case KEY_UP:
    case 'k':
        select_by(screen, snapshot, -1);
        break;
    case KEY_DOWN:
    case 'j':
        select_by(screen, snapshot, 1);
        break;
    case KEY_RIGHT:
    case 's':
        order->column = (order->column + 1) % BY_COUNT;
        break;
    case KEY_LEFT:
    case 'S':
        order->column = (order->column + BY_COUNT - 1) % BY_COUNT;
        break;
    case 'r':
        order->reversed = !order->reversed;
        break;
    case 't':
        order->figure = order->figure == FIGURE_RATES ? FIGURE_TOTALS : FIGURE_RATES;
        break;
    case 'p':
        screen->paused = !screen->paused;
        break;
    case KEY_NPAGE:
    case ' ':
        screen->page++;
        break;
    case KEY_PPAGE:
        screen->page = excess(screen->page, 1);
        break;
    case 'L' - '@':
        clearok(curscr, TRUE);
        break;
    default:
        break;
    }
}

/* Where SIGHUP is ignored, getch() on a closed terminal would fail at once, for ever. */
static bool terminal_is_gone(void)
{
    struct pollfd input = {.fd = STDIN_FILENO};
    return poll(&input, 1, 0) > 0;
}

/* Returns 0, or the errno with which the folder could no longer be listed. */
static int watch(const struct scope *scope, struct screen *screen, struct history *history,
                 uint64_t interval_ns)
{
    for (;;) {
        uint64_t wait_ns = excess(history->snapshots[0]->taken_ns + interval_ns, clock_now_ns());
        if (!wait_ns && !screen->paused) {
            struct snapshot *snapshot = snapshot_take(scope);
            if (!snapshot)
                return errno;
            history_add(history, snapshot);
            wait_ns = interval_ns;
        }
        screen_draw(screen, history);
        timeout(screen->paused ? -1 : (int)(wait_ns / MS_NS) + 1);
        int key = getch();
        if (key == 'q' || key == 'Q' || (key == ERR && terminal_is_gone()))
            return 0;
        obey(screen, history->snapshots[0], key);
    }
}

static int show(const struct scope *scope, struct screen *screen, struct history *history,
                uint64_t interval_ns)
{
    setlocale(LC_CTYPE, "");
    SCREEN *terminal = newterm(NULL, stdout, stdin);
    if (!terminal || !tigetstr("cup")) {
        if (terminal)
            endwin();
        command_error("top cannot draw on a terminal of type \"%s\"; set TERM, or use 'retrycap "
                      "status'",
                      getenv("TERM") ? getenv("TERM") : "");
        return EXIT_USAGE;
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    int error = watch(scope, screen, history, interval_ns);
    endwin();
    delscreen(terminal);
    if (error)
        command_error("cannot list %s: %s", scope->folder, strerror(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int top_main(const struct invocation *invocation)
{
    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "top takes one budget at most");
    struct scope scope;
    uint64_t interval_ns;
    if (!lookup_interval(invocation, invocation->options[OPTION_INTERVAL], INTERVAL_MIN_NS,
                         &interval_ns) ||
        !lookup_scope(&scope, invocation))
        return EXIT_USAGE;
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return command_usage_error(invocation, "top needs a terminal; 'retrycap status' does not");
    struct snapshot *first = lookup_snapshot(&scope);
    if (!first)
        return EXIT_FAILURE;

    struct history history = {0};
    history_add(&history, first);
    const char *name = invocation->operands[0];
    const struct run_view *member;
    const struct budget_view *budget = name ? lookup_budget(&scope, first, name, &member) : NULL;
    struct screen screen = {.folder = scope.folder,
                            .order = {.column = BY_TROUBLE},
                            .selected = budget ? budget->instance : 0};
    int status = name && !budget ? EXIT_USAGE : show(&scope, &screen, &history, interval_ns);
    history_free(&history);
    return status;
}

const struct command top_command = {
    .name = "top",
    .summary = "watch live budgets in the terminal",
    .usage = "[OPTIONS] [BUDGET]",
    .description =
        "Shows what `status` does, live, with the recent history and the destinations of one "
        "budget: BUDGET, or the most troubled. Rates cover the last five intervals.\n"
        "Keys: up and down pick a budget; s, left and right pick the column to sort by; r "
        "reverses it; t switches between rates and totals; p pauses; PgUp and PgDn page through "
        "destinations; q quits.",
    .example = "retrycap top\n"
               "retrycap top --interval 5s payments",
    .options =
        (const struct command_option[]){
            [OPTION_INTERVAL] = {"interval", "DURATION", "the time between updates (1s)"},
            {NULL, NULL, NULL},
        },
    .setting_flags = SETTING_FLAG(KEY_STATE_DIR),
    .main = top_main,
};
