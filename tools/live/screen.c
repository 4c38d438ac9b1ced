#define NCURSES_WIDECHAR 1
#include "screen.h"

#include "../command.h"
#include "lines.h"
#include "sys.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS_MIN = 72,
    COLUMNS_MAX = 200,
    ROWS_MIN = 12,
    ROWS_FOR_HISTORY = 20,
    MODE_WIDTH = 9,
    TOKENS_WIDTH = 12,
    PEAK_WIDTH = 15,
};

/* Rows are filled from the top, and those past `end` are dropped. */
struct canvas {
    int row, end, width;
};

static void put(struct canvas *canvas, attr_t style, const char *text)
{
    if (canvas->row >= canvas->end)
        return;
    attrset(style);
    mvprintw(canvas->row++, 0, "%-*.*s", canvas->width, canvas->width, text);
    attrset(A_NORMAL);
}

static void put_titles(struct canvas *canvas, const char *label, int column)
{
    int row = canvas->row, width = canvas->width - FIGURES_WIDTH;
    put(canvas, A_REVERSE, line_titles(label, width).text);
    if (column >= COUNTER_COUNT || row == canvas->row)
        return;
    int length = (int)strlen(counter_titles[column]);
    mvchgat(row, width + (column + 1) * FIGURE_WIDTH - length, length, A_BOLD, 0, NULL);
}

static void put_heading(struct canvas *canvas, const struct screen *screen,
                        const struct snapshot *snapshot)
{
    int column = screen->order.column;
    const char *sorted_by = column == BY_NAME ? "name" : "trouble";
    struct phrase heading = say(
        "retrycap: %zu budget%s, %s, by %s%s%s", snapshot->budget_count,
        plural(snapshot->budget_count),
        screen->order.figure == FIGURE_RATES ? line_rates(snapshot->measured_ns).text : "totals",
        column < COUNTER_COUNT ? counter_titles[column] : sorted_by,
        screen->order.reversed ? " reversed" : "", screen->paused ? ", PAUSED" : "");
    put(canvas, A_BOLD, heading.text);
}

static struct phrase budget_label(const struct canvas *canvas, const char *mark, const char *title,
                                  const char *mode, const char *tokens)
{
    int width = canvas->width - FIGURES_WIDTH - MODE_WIDTH - TOKENS_WIDTH - 2;
    return say("%s%-*.*s %-*s%*s", mark, width, width, title, MODE_WIDTH, mode, TOKENS_WIDTH,
               tokens);
}

static void put_budgets(struct canvas *canvas, const struct screen *screen,
                        const struct snapshot *snapshot, size_t selected)
{
    size_t rows = (size_t)LINES / 5, first = selected / rows * rows;
    size_t end = min_u64(first + rows, snapshot->budget_count);
    struct phrase title = say("BUDGET");
    if (snapshot->budget_count > rows)
        say_more(&title, " %zu-%zu", first + 1, end);
    put_titles(canvas, budget_label(canvas, " ", title.text, "MODE", "TOKENS").text,
               screen->order.column);
    for (size_t i = first; i < end; i++) {
        const struct budget_view *budget = &snapshot->budgets[i];
        uint64_t whole = budget->tokens_milli / TOKEN;
        struct phrase tokens = say("%s/%s", line_number((double)whole).text,
                                   line_number((double)budget->terms.burst_milli / TOKEN).text);
        struct phrase label = budget_label(canvas, i == selected ? ">" : " ", budget->title,
                                           mode_words[budget->mode], tokens.text);
        struct phrase row = line_figures(label.text, canvas->width - FIGURES_WIDTH,
                                         &budget->traffic, screen->order.figure);
        put(canvas, i == selected ? A_BOLD : A_NORMAL, row.text);
    }
}

static void put_details(struct canvas *canvas, const struct snapshot *snapshot,
                        const struct budget_view *budget)
{
    put(canvas, A_BOLD, line_terms(budget).text);
    const struct run_view *first = NULL;
    size_t runs = 0;
    for (size_t i = 0; i < snapshot->run_count; i++)
        if (run_draws_on(&snapshot->runs[i], budget) && !runs++)
            first = &snapshot->runs[i];
    if (runs == 1)
        put(canvas, A_NORMAL, line_run(first).text);
    else if (runs)
        put(canvas, A_NORMAL, say("%zu runs; 'retrycap status' lists them", runs).text);
    struct phrase notes[NOTES_MAX];
    for (size_t i = 0, count = line_notes(budget, notes); i < count; i++)
        put(canvas, A_NORMAL, notes[i].text);
}

/* One column for each interval, the newest on the right, scaled to the peak in view. */
static void put_trace(struct canvas *canvas, const struct trace *trace, enum counter counter)
{
    enum { LEVELS = 8 };
    static const wchar_t blocks[] = L" \u2581\u2582\u2583\u2584\u2585\u2586\u2587\u2588";
    static const wchar_t ascii[] = L" .:-=+*%#";
    int row = canvas->row, end = canvas->width - PEAK_WIDTH;
    size_t length = min_u64(trace->length, (size_t)(end - FIGURE_WIDTH));
    float peak = 0;
    for (size_t age = 0; age < length; age++)
        if (trace->per_minute[age][counter] > peak)
            peak = trace->per_minute[age][counter];

    put(canvas, A_NORMAL, counter_titles[counter]);
    if (row == canvas->row)
        return;
    for (size_t age = 0; age < length; age++) {
        float rate = trace->per_minute[age][counter];
        int level = rate > 0 ? 1 + (int)(rate / peak * (LEVELS - 0.5F)) : 0;
        mvaddnwstr(row, end - 1 - (int)age, (MB_CUR_MAX > 1 ? blocks : ascii) + level, 1);
    }
    mvprintw(row, end, " peak %5s/min", line_number(peak).text);
}

static void put_destinations(struct canvas *canvas, struct screen *screen,
                             const struct budget_view *budget)
{
    size_t rows = max_u64(1, excess((uint64_t)canvas->end, (uint64_t)canvas->row + 1));
    size_t count = budget->destination_count;
    screen->page = min_u64(screen->page, excess(count, 1) / rows);
    size_t first = screen->page * rows, end = min_u64(first + rows, count);
    struct phrase label = say(" DESTINATION");
    if (count > rows)
        say_more(&label, " %zu-%zu of %zu", first + 1, end, count);
    put_titles(canvas, label.text, screen->order.column);
    for (size_t i = first; i < end; i++) {
        const struct destination_view *destination = &budget->destinations[i];
        label = say(" %s%s", line_destination(destination).text,
                    destination->breaker_open ? " OPEN" : "");
        struct phrase row = line_figures(label.text, canvas->width - FIGURES_WIDTH,
                                         &destination->traffic, screen->order.figure);
        put(canvas, destination->breaker_open ? A_BOLD : A_NORMAL, row.text);
    }
}

static void put_body(struct canvas *canvas, struct screen *screen, const struct history *history)
{
    const struct snapshot *snapshot = history->snapshots[0];
    const struct budget_view *budget = snapshot_find(snapshot, screen->selected);
    if (!budget) {
        budget = &snapshot->budgets[0];
        screen->selected = budget->instance;
        screen->page = 0;
    }
    put_budgets(canvas, screen, snapshot, (size_t)(budget - snapshot->budgets));
    put(canvas, A_NORMAL, "");
    put_details(canvas, snapshot, budget);
    for (enum counter counter = 0; LINES >= ROWS_FOR_HISTORY && counter < COUNTER_COUNT; counter++)
        if (counter != COUNTER_WOULD_REFUSE || budget->traffic.totals[counter])
            put_trace(canvas, history_trace(history, budget->instance), counter);
    put_destinations(canvas, screen, budget);
}

static void put_footer(const struct canvas *body, const struct snapshot *snapshot)
{
    struct canvas canvas = {.row = body->end, .end = LINES, .width = body->width};
    if (snapshot->problem_count) {
        struct phrase note =
            say("%zu skipped: %s", snapshot->problem_count, last_part_of(snapshot->problems[0]));
        put(&canvas, A_BOLD, note.text);
    }
    put(&canvas, A_REVERSE,
        "q quit  up/down budget  s sort  r reverse  t totals  p pause  PgUp/PgDn");
}

void screen_draw(struct screen *screen, const struct history *history)
{
    struct snapshot *snapshot = history->snapshots[0];
    struct canvas canvas = {.end = LINES - 1 - (snapshot->problem_count > 0),
                            .width = (int)min_u64((uint64_t)COLS, COLUMNS_MAX)};
    snapshot_sort(snapshot, screen->order);
    erase();
    if (COLS < COLUMNS_MIN || LINES < ROWS_MIN) {
        mvprintw(0, 0, "top needs %dx%d; q quits", COLUMNS_MIN, ROWS_MIN);
        refresh();
        return;
    }
    put_heading(&canvas, screen, snapshot);
    if (snapshot->budget_count)
        put_body(&canvas, screen, history);
    else
        mvprintw(2, 0, "Waiting for a budget in %s", printable(screen->folder).text);
    put_footer(&canvas, snapshot);
    refresh();
}
