#include "lines.h"

#include <inttypes.h>
#include <string.h>

const char *const counter_titles[COUNTER_COUNT] = {"CALLS", "FAILED", "RETRIED", "REFUSED",
                                                   "WOULD"};

static struct phrase duration(uint64_t duration_ns)
{
    struct phrase line;
    struct text text = text_of(&line);
    text_add_duration(&text, duration_ns);
    return line;
}

struct phrase line_number(double number)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E", "Z"};
    size_t unit = 0;
    for (; number >= (unit ? 999.5 : 9999.5) && unit + 1 < COUNT_OF(units); unit++)
        number /= 1000;
    bool decimal = unit ? number < 99.95 : number < 9.95 && number != (int)number;
    return say("%.*f%s", decimal, number, units[unit]);
}

/* The end of a name has its port, so it is the middle that goes. */
static struct phrase fitted(const char *label, int width)
{
    int length = (int)strlen(label), tail = width / 2 - 1;
    if (length <= width || tail < 0)
        return say("%-*.*s", width, width, label);
    return say("%.*s..%s", width - tail - 2, label, label + length - tail);
}

struct phrase line_titles(const char *label, int width)
{
    struct phrase line = fitted(label, width);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        say_more(&line, "%*s", FIGURE_WIDTH, counter_titles[counter]);
    return line;
}

struct phrase line_figures(const char *label, int width, const struct traffic *traffic,
                           enum figure figure)
{
    struct phrase line = fitted(label, width);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        double number = figure == FIGURE_RATES ? traffic->per_minute[counter]
                                               : (double)traffic->totals[counter];
        say_more(&line, "%*s", FIGURE_WIDTH, line_number(number).text);
    }
    return line;
}

/* Rounded down: 0.96 of a token buys no retry. */
static void add_bucket(struct phrase *line, uint64_t tokens_milli, struct terms terms)
{
    uint64_t tenths = tokens_milli / (TOKEN / 10);
    say_more(line, "%.10g of %.10g tokens, %.10g a minute", (double)tenths / 10,
             (double)terms.burst_milli / TOKEN, (double)terms.per_minute_milli / TOKEN);
}

struct phrase line_terms(const struct budget_view *budget)
{
    struct phrase line = say("%s", mode_words[budget->mode]);
    if (budget->mode_is_set)
        say_more(&line, " (set; settings say %s)", mode_words[budget->own_mode]);
    say_more(&line, ", ");
    add_bucket(&line, budget->tokens_milli, budget->terms);
    if (budget->next_token_ns && budget->next_token_ns != NEVER)
        say_more(&line, ", next in %s", duration(budget->next_token_ns).text);
    if (budget->reserve_milli)
        say_more(&line, ", %.10g in reserve", (double)budget->reserve_milli / TOKEN);
    if (fleet_rules(budget))
        say_more(&line, budget->fleet.state == FLEET_LINKED ? " for the fleet" : " as its share");
    return line;
}

static struct phrase line_fleet(const struct budget_view *budget)
{
    const struct fleet_view *fleet = &budget->fleet;
    struct phrase line = {""};
    if (!budget->has_fleet)
        return line;
    say_more(&line, "fleet: %s", fleet_state_word(fleet->state));
    if (!fleet_rules(budget))
        return line;
    say_more(&line, ", %u member%s", fleet->members, plural(fleet->members));
    if (fleet->missing)
        say_more(&line, " (%u missing)", fleet->missing);
    if (fleet->state == FLEET_LINKED) {
        say_more(&line, ", %s tokens leased here",
                 line_number((double)fleet->local_milli / TOKEN).text);
    } else if (fleet->heard_ago_ns != NEVER) {
        say_more(&line, "; %s ago ", duration(fleet->heard_ago_ns).text);
        add_bucket(&line, fleet->tokens_milli, fleet_terms(budget));
    }
    return line;
}

static struct phrase line_fleet_error(const struct budget_view *budget)
{
    const struct fleet_view *fleet = &budget->fleet;
    struct phrase line = {""};
    if (budget->has_fleet && !fleet->running)
        say_more(&line, "fleet: 'retrycap fleet' is not running");
    else if (budget->has_fleet && fleet->error[0] &&
             (fleet->state != FLEET_LINKED || fleet->error_ago_ns < MINUTE_NS))
        say_more(&line, "fleet, %s ago: %s", duration(fleet->error_ago_ns).text, fleet->error);
    return line;
}

static struct phrase line_warnings(const struct budget_view *budget)
{
    const struct {
        uint64_t count;
        const char *what;
    } warnings[] = {{budget->open_breakers, "open breaker"},
                    {budget->lost_records, "lost log record"},
                    {budget->unwatched, "unwatched attempt"}};
    struct phrase line = {""};
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (warnings[i].count)
            say_more(&line, "%s%" PRIu64 " %s%s", line.text[0] ? ", " : "", warnings[i].count,
                     warnings[i].what, plural(warnings[i].count));
    return line;
}

size_t line_notes(const struct budget_view *budget, struct phrase notes[NOTES_MAX])
{
    const struct phrase all[NOTES_MAX] = {line_fleet(budget), line_fleet_error(budget),
                                          line_warnings(budget)};
    size_t count = 0;
    for (size_t i = 0; i < NOTES_MAX; i++)
        if (all[i].text[0])
            notes[count++] = all[i];
    return count;
}

struct phrase line_rates(uint64_t measured_ns)
{
    return say("per minute, over %s s", line_number((double)measured_ns / SECOND_NS).text);
}

struct phrase line_run(const struct run_view *run)
{
    const uint64_t *totals = run->traffic.totals;
    struct phrase line =
        say("run %.*s: %s, pid %u, up %s, ", SHORT_ID_DIGITS, run->id, run->program, run->pid,
            duration(max_u64(run->age_ns, SECOND_NS)).text);
    say_more(&line, "%s retried, ", line_number((double)totals[COUNTER_RETRIES_SENT]).text);
    say_more(&line, "%s refused", line_number((double)totals[COUNTER_REFUSED]).text);
    return line;
}

struct phrase line_destination(const struct destination_view *destination)
{
    return say("%s%s", destination->name, destination->kind == KIND_CONNECT ? " (tcp)" : "");
}

struct phrase line_breaker(const struct destination_view *destination)
{
    struct phrase line = say("breaker open: %s, %u failures in a row, ",
                             line_destination(destination).text, destination->failures_in_a_row);
    if (destination->probe_in_ns)
        say_more(&line, "probe in %s", duration(destination->probe_in_ns).text);
    else
        say_more(&line, "probe due");
    return line;
}
