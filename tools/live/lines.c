#include "lines.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const counter_titles[COUNTER_COUNT] = {"CALLS", "FAILED", "RETRIED", "REFUSED",
                                                   "WOULD"};

__attribute__((format(printf, 2, 3))) static void add(struct line *line, const char *format, ...)
{
    size_t length = strlen(line->text);
    va_list values;
    va_start(values, format);
    vsnprintf(line->text + length, sizeof line->text - length, format, values);
    va_end(values);
}

static struct line duration(uint64_t duration_ns)
{
    struct line line;
    struct text text = text_in(line.text, sizeof line.text);
    text_add_duration(&text, duration_ns);
    return line;
}

struct line line_number(double number)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E", "Z"};
    size_t unit = 0;
    for (; number >= (unit ? 999.5 : 9999.5) && unit + 1 < COUNT_OF(units); unit++)
        number /= 1000;
    bool decimal = unit ? number < 99.95 : number < 9.95 && number != (int)number;
    struct line line = {""};
    add(&line, "%.*f%s", decimal, number, units[unit]);
    return line;
}

/* The end of a name has its port, so it is the middle that goes. */
static struct line fitted(const char *label, int width)
{
    struct line line = {""};
    int length = (int)strlen(label), tail = width / 2 - 1;
    if (length <= width || tail < 0)
        add(&line, "%-*.*s", width, width, label);
    else
        add(&line, "%.*s..%s", width - tail - 2, label, label + length - tail);
    return line;
}

struct line line_titles(const char *label, int width)
{
    struct line line = fitted(label, width);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        add(&line, "%*s", FIGURE_WIDTH, counter_titles[counter]);
    return line;
}

struct line line_figures(const char *label, int width, const struct traffic *traffic,
                         enum figure figure)
{
    struct line line = fitted(label, width);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        double number = figure == FIGURE_RATES ? traffic->per_minute[counter]
                                               : (double)traffic->totals[counter];
        add(&line, "%*s", FIGURE_WIDTH, line_number(number).text);
    }
    return line;
}

/* Rounded down: 0.96 of a token buys no retry. */
static void add_bucket(struct line *line, uint64_t tokens_milli, struct terms terms)
{
    uint64_t tenths = tokens_milli / (TOKEN / 10);
    add(line, "%.10g of %.10g tokens, %.10g a minute", (double)tenths / 10,
        (double)terms.burst_milli / TOKEN, (double)terms.per_minute_milli / TOKEN);
}

struct line line_terms(const struct budget_view *budget)
{
    struct line line = {""};
    add(&line, "%s", mode_words[budget->mode]);
    if (budget->mode_is_set)
        add(&line, " (set; settings say %s)", mode_words[budget->own_mode]);
    add(&line, ", ");
    add_bucket(&line, budget->tokens_milli, budget->terms);
    if (budget->next_token_ns && budget->next_token_ns != NEVER)
        add(&line, ", next in %s", duration(budget->next_token_ns).text);
    if (budget->reserve_milli)
        add(&line, ", %.10g in reserve", (double)budget->reserve_milli / TOKEN);
    if (fleet_rules(budget))
        add(&line, budget->fleet.state == FLEET_LINKED ? " for the fleet" : " as its share");
    return line;
}

struct line line_fleet(const struct budget_view *budget)
{
    const struct fleet_view *fleet = &budget->fleet;
    struct line line = {""};
    if (!budget->has_fleet)
        return line;
    add(&line, "fleet: %s", fleet_state_word(fleet->state));
    if (!fleet_rules(budget))
        return line;
    add(&line, ", %u member%s", fleet->members, fleet->members == 1 ? "" : "s");
    if (fleet->missing)
        add(&line, " (%u missing)", fleet->missing);
    if (fleet->state == FLEET_LINKED) {
        add(&line, ", %s tokens leased here", line_number((double)fleet->local_milli / TOKEN).text);
    } else if (fleet->heard_ago_ns != NEVER) {
        add(&line, "; %s ago ", duration(fleet->heard_ago_ns).text);
        add_bucket(&line, fleet->tokens_milli, fleet_terms(budget));
    }
    return line;
}

struct line line_fleet_error(const struct budget_view *budget)
{
    const struct fleet_view *fleet = &budget->fleet;
    struct line line = {""};
    if (budget->has_fleet && !fleet->running)
        add(&line, "fleet: 'retrycap fleet' is not running");
    else if (budget->has_fleet && fleet->error[0] &&
             (fleet->state != FLEET_LINKED || fleet->error_ago_ns < MINUTE_NS))
        add(&line, "fleet, %s ago: %s", duration(fleet->error_ago_ns).text, fleet->error);
    return line;
}

struct line line_warnings(const struct budget_view *budget)
{
    const struct {
        uint64_t count;
        const char *what;
    } warnings[] = {{budget->open_breakers, "open breaker"},
                    {budget->lost_records, "lost log record"},
                    {budget->unwatched, "unwatched attempt"}};
    struct line line = {""};
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (warnings[i].count)
            add(&line, "%s%" PRIu64 " %s%s", line.text[0] ? ", " : "", warnings[i].count,
                warnings[i].what, warnings[i].count == 1 ? "" : "s");
    return line;
}

struct line line_run(const struct run_view *run)
{
    const uint64_t *totals = run->traffic.totals;
    struct line line = {""};
    add(&line, "run %.*s: %s, pid %u, up %s, ", SHORT_ID_DIGITS, run->id, run->program, run->pid,
        duration(max_u64(run->age_ns, SECOND_NS)).text);
    add(&line, "%s retried, ", line_number((double)totals[COUNTER_RETRIES_SENT]).text);
    add(&line, "%s refused", line_number((double)totals[COUNTER_REFUSED]).text);
    return line;
}

struct line line_destination(const struct destination_view *destination)
{
    struct line line = {""};
    add(&line, "%s%s", destination->name, destination->kind == KIND_CONNECT ? " (tcp)" : "");
    return line;
}

struct line line_breaker(const struct destination_view *destination)
{
    struct line line = {""};
    add(&line, "breaker open: %s, %u failures in a row, ", line_destination(destination).text,
        destination->failures_in_a_row);
    if (destination->probe_in_ns)
        add(&line, "probe in %s", duration(destination->probe_in_ns).text);
    else
        add(&line, "probe due");
    return line;
}
