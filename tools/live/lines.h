/* The lines of text that `status` prints and `top` draws. All are printable ASCII, so a byte is a
 * column. */
#ifndef RETRYCAP_LIVE_LINES_H
#define RETRYCAP_LIVE_LINES_H

#include "traffic.h"

enum { LINE_SIZE = 1024, FIGURE_WIDTH = 8, FIGURES_WIDTH = COUNTER_COUNT * FIGURE_WIDTH };

struct line {
    char text[LINE_SIZE];
};

extern const char *const counter_titles[COUNTER_COUNT];

/* At most five columns: "0.5", "9999", "12.3k", "456M". */
struct line line_number(double number);

/* A row of a table: the label, padded to `width` or cut in its middle, then the five counters. */
struct line line_titles(const char *label, int width);
struct line line_figures(const char *label, int width, const struct traffic *traffic,
                         enum figure figure);

/* "enforce, 12.5 of 60 tokens, 60 a minute". */
struct line line_terms(const struct budget_view *budget);

/* The link, the members and the fleet's bucket; and its last error, if that still matters. Each is
 * "" where there is nothing to say. */
struct line line_fleet(const struct budget_view *budget);
struct line line_fleet_error(const struct budget_view *budget);

/* Open breakers, lost records and the like; or "". */
struct line line_warnings(const struct budget_view *budget);

struct line line_run(const struct run_view *run);
struct line line_destination(const struct destination_view *destination);
struct line line_breaker(const struct destination_view *destination);

#endif
