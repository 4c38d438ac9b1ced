#include "traffic.h"

#include <stdlib.h>
#include <string.h>

/* What was not there before has counted from zero. What was evicted and came back has gone
 * backwards, and has no rate until the next time. */
static void measure(struct traffic *now, const struct traffic *before, uint64_t span_ns)
{
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        uint64_t added = excess(now->totals[counter], before ? before->totals[counter] : 0);
        now->per_minute[counter] = (double)added * MINUTE_NS / (double)span_ns;
    }
}

static const struct traffic *earlier_destination(const struct budget_view *before,
                                                 const struct destination_view *destination)
{
    for (size_t i = 0; before && i < before->destination_count; i++)
        if (destination_compare(&before->destinations[i], destination) == 0)
            return &before->destinations[i].traffic;
    return NULL;
}

static const struct traffic *earlier_run(const struct snapshot *before, const struct run_view *run)
{
    for (size_t i = 0; i < before->run_count; i++)
        if (strcmp(before->runs[i].id, run->id) == 0)
            return &before->runs[i].traffic;
    return NULL;
}

void snapshot_measure(struct snapshot *now, const struct snapshot *before)
{
    uint64_t span_ns = now->measured_ns = max_u64(1, excess(now->taken_ns, before->taken_ns));
    for (size_t i = 0; i < now->budget_count; i++) {
        struct budget_view *budget = &now->budgets[i];
        const struct budget_view *earlier = snapshot_find(before, budget->instance);
        measure(&budget->traffic, earlier ? &earlier->traffic : NULL, span_ns);
        for (size_t j = 0; j < budget->destination_count; j++) {
            struct destination_view *destination = &budget->destinations[j];
            measure(&destination->traffic, earlier_destination(earlier, destination), span_ns);
        }
    }
    for (size_t i = 0; i < now->run_count; i++)
        measure(&now->runs[i].traffic, earlier_run(before, &now->runs[i]), span_ns);
}

static double figure_of(const struct traffic *traffic, int column, enum figure figure)
{
    double sum = 0;
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        if (counter == column || (column == BY_TROUBLE && counter != COUNTER_FIRST_ATTEMPTS))
            sum += figure == FIGURE_RATES ? traffic->per_minute[counter]
                                          : (double)traffic->totals[counter];
    return sum;
}

static int compare(const struct traffic *a, const struct traffic *b, int by_name,
                   const struct order *order)
{
    enum figure other = order->figure == FIGURE_RATES ? FIGURE_TOTALS : FIGURE_RATES;
    const struct order keys[] = {*order,
                                 {.column = order->column, .figure = other},
                                 {.column = COUNTER_FIRST_ATTEMPTS, .figure = order->figure}};
    int result = 0;
    for (size_t i = 0; !result && order->column != BY_NAME && i < COUNT_OF(keys); i++) {
        double left = figure_of(a, keys[i].column, keys[i].figure);
        double right = figure_of(b, keys[i].column, keys[i].figure);
        result = (left < right) - (left > right);
    }
    result = result ? result : by_name;
    return order->reversed ? -result : result;
}

static int compare_budgets(const void *left, const void *right, void *order)
{
    const struct budget_view *a = left, *b = right;
    return compare(&a->traffic, &b->traffic, strcmp(a->title, b->title), order);
}

static int compare_destinations(const void *left, const void *right, void *order)
{
    const struct destination_view *a = left, *b = right;
    return compare(&a->traffic, &b->traffic, destination_compare(a, b), order);
}

void snapshot_sort(struct snapshot *snapshot, struct order order)
{
    struct budget_view *budgets = snapshot->budgets;
    qsort_r(budgets, snapshot->budget_count, sizeof *budgets, compare_budgets, &order);
    for (size_t i = 0; i < snapshot->budget_count; i++)
        qsort_r(budgets[i].destinations, budgets[i].destination_count,
                sizeof *budgets[i].destinations, compare_destinations, &order);
}
