/* `status` for people. */
#include "lines.h"
#include "status.h"

#include <stdio.h>
#include <string.h>

enum { LABEL_WIDTH_MIN = 36 };

static void print_destinations(const struct budget_view *budget, size_t count, int width,
                               enum figure figure)
{
    for (size_t i = 0; i < count; i++) {
        const struct destination_view *destination = &budget->destinations[i];
        struct phrase label = line_destination(destination);
        printf("    %s\n", line_figures(label.text, width - 2, &destination->traffic, figure).text);
    }
    if (count < budget->destination_count)
        printf("    and %zu more; --all lists them\n", budget->destination_count - count);
}

static void print_traffic(const struct budget_view *budget, uint64_t measured_ns, size_t limit)
{
    size_t count = min_u64(budget->destination_count, limit);
    int width = LABEL_WIDTH_MIN;
    for (size_t i = 0; i < count; i++)
        width = (int)max_u64(width, 2 + strlen(line_destination(&budget->destinations[i]).text));

    printf("  %s\n", line_titles("", width).text);
    if (measured_ns) {
        printf(
            "  %s\n",
            line_figures(line_rates(measured_ns).text, width, &budget->traffic, FIGURE_RATES).text);
        print_destinations(budget, count, width, FIGURE_RATES);
    }
    printf("  %s\n", line_figures("in all", width, &budget->traffic, FIGURE_TOTALS).text);
    print_destinations(budget, count, width, FIGURE_TOTALS);
}

static void print_budget(const struct snapshot *snapshot, const struct budget_view *budget,
                         size_t limit)
{
    printf("%s: %s\n", budget->title, line_terms(budget).text);
    for (size_t i = 0; i < snapshot->run_count; i++)
        if (run_draws_on(&snapshot->runs[i], budget))
            printf("  %s\n", line_run(&snapshot->runs[i]).text);
    struct phrase notes[NOTES_MAX];
    for (size_t i = 0, count = line_notes(budget, notes); i < count; i++)
        printf("  %s\n", notes[i].text);
    for (size_t i = 0; i < budget->destination_count; i++)
        if (budget->destinations[i].breaker_open)
            printf("  %s\n", line_breaker(&budget->destinations[i]).text);
    print_traffic(budget, snapshot->measured_ns, limit);
}

static bool has_budget(const struct snapshot *snapshot, const struct run_view *run)
{
    for (size_t i = 0; i < snapshot->budget_count; i++)
        if (run_draws_on(run, &snapshot->budgets[i]))
            return true;
    return false;
}

void status_text(const struct snapshot *snapshot, size_t limit)
{
    for (size_t i = 0; i < snapshot->budget_count; i++) {
        if (i)
            putchar('\n');
        print_budget(snapshot, &snapshot->budgets[i], limit);
    }
    for (size_t i = 0; i < snapshot->run_count; i++) {
        const struct run_view *run = &snapshot->runs[i];
        if (!has_budget(snapshot, run))
            printf("\n%s\n  draws on %s, whose file is missing or unusable\n", line_run(run).text,
                   run->budget);
    }
}
