/* The lines of text that `status` prints and `top` draws. All are printable ASCII, so a byte is a
 * column. */
#ifndef RETRYCAP_LIVE_LINES_H
#define RETRYCAP_LIVE_LINES_H

#include "../common/say.h"
#include "traffic.h"

enum { NOTES_MAX = 3, FIGURE_WIDTH = 8, FIGURES_WIDTH = COUNTER_COUNT * FIGURE_WIDTH };

extern const char *const counter_titles[COUNTER_COUNT];

/* At most five columns: "0.5", "9999", "12.3k", "456M". */
struct phrase line_number(double number);

/* A row of a table: the label, padded to `width` or cut in its middle, then the five counters. */
struct phrase line_titles(const char *label, int width);
struct phrase line_figures(const char *label, int width, const struct traffic *traffic,
                           enum figure figure);

/* "enforce, 12.5 of 60 tokens, 60 a minute". */
struct phrase line_terms(const struct budget_view *budget);

/* Whichever there is to tell of: the fleet, its last error, and open breakers, lost records and the
 * like. Returns how many lines. */
size_t line_notes(const struct budget_view *budget, struct phrase notes[NOTES_MAX]);

/* "per minute, over 2.0 s". */
struct phrase line_rates(uint64_t measured_ns);

struct phrase line_run(const struct run_view *run);
struct phrase line_destination(const struct destination_view *destination);
struct phrase line_breaker(const struct destination_view *destination);

#endif
