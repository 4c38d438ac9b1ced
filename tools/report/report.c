#include "report.h"

#include "../common/fatal.h"
#include "hash.h"

_Static_assert(sizeof(struct story) <= SORTER_ITEM_MAX, "the largest item that is sorted");

struct report *report_new(bool list_all)
{
    struct report *report = allocated(calloc(1, sizeof *report));
    report->list_all = list_all;
    report->began_ns = report->first_retry_ns = NEVER;
    report->by_call = sorter_new(SORTER_MEMORY, KEEP_ALL);
    report->by_run = sorter_new(SORTER_MEMORY, KEEP_ALL);
    report->destinations = sorter_new(SORTER_MEMORY, list_all ? KEEP_ALL : ROWS_KEPT);
    report->programs = sorter_new(SORTER_MEMORY, KEEP_ALL);
    report->given_up = sorter_new(SORTER_MEMORY, list_all ? KEEP_ALL : GIVEN_UP_KEPT);
    return report;
}

void report_free(struct report *report)
{
    struct sorter *sorters[] = {report->by_call, report->by_run, report->destinations,
                                report->programs, report->given_up};
    for (size_t index = 0; index < COUNT_OF(sorters); index++)
        sorter_free(sorters[index]);
    free(report);
}

static uint64_t hash_of(const char *text)
{
    return hash_bytes(text, strlen(text));
}

uint64_t destination_order(const struct event *event)
{
    return (uint64_t)event->port << 48 | (uint64_t)event->kind << 47 |
           hash_of(event_text(event, TEXT_HOST)) >> 17;
}

void report_add_by_run(struct report *report, const struct event *event)
{
    uint64_t depth = event->type == EVENT_ATTEMPT ? event->attempt.depth : 0;
    sorter_add(report->by_run, (struct sort_key){{event->run, event_began_ns(event), depth}}, event,
               event->size);
}

void report_add(void *context, const struct event *event)
{
    struct report *report = context;
    report->records++;
    report->began_ns = min_u64(report->began_ns, event_began_ns(event));
    report->ended_ns = max_u64(report->ended_ns, event->time_ns);
    if (event_is_retry(event))
        report->first_retry_ns = min_u64(report->first_retry_ns, event_began_ns(event));

    /* survey() passes summaries on, once it has taken out the connects that carried requests. */
    if (event->type != EVENT_SUMMARY)
        report_add_by_run(report, event);
    if (event->type == EVENT_EXIT)
        return;
    struct sort_key key = {
        {destination_order(event), hash_of(event_text(event, TEXT_PROGRAM)), 0, 0, event->time_ns}};
    if (event->type == EVENT_ATTEMPT) {
        key.words[2] = event->attempt.call;
        key.words[3] = (uint64_t)event->attempt.series + 1;
    }
    sorter_add(report->by_call, key, event, event->size);
}
