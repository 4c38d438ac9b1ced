#include "findings.h"

/* Starting a process for each try can take this long with no pause at all. */
#define HASTY_NS (50 * MS_NS)
/* A loop that pauses this long is a poll, and needs no backoff. */
#define POLL_NS (2 * SECOND_NS)
/* The reply is logged a moment after the program could start its own timer. */
#define RETRY_AFTER_SLACK_NS (20 * MS_NS)

enum { HASTY_PAUSES_MIN = 3, STEADY_PAUSES_MIN = 8 };

void finding_add(struct finding *finding, const struct evidence *evidence,
                 const struct event *example)
{
    finding->retries += evidence->retries;
    finding->cases++;
    if (evidence->retries > finding->worst.retries) {
        finding->worst = *evidence;
        event_copy(&finding->example, example);
    }
}

static void watch_retry_after(struct habits *habits, const struct event *event, uint64_t came_ns)
{
    uint64_t waited_ns = excess(came_ns, habits->asked_at_ns);
    bool early =
        came_ns >= habits->asked_at_ns && waited_ns + RETRY_AFTER_SLACK_NS < habits->asked_ns;
    if (!early && event->attempt.reason != REASON_RETRY_AFTER)
        return;
    struct evidence *seen = &habits->seen[FINDING_RETRY_AFTER];
    if (!seen->retries) {
        seen->before = milliseconds(habits->asked_ns);
        seen->after = milliseconds(waited_ns);
    }
    seen->retries += event->attempt.count;
}

static void add_pauses(struct habits *habits, uint64_t count, uint64_t each_ns)
{
    habits->shortest_ns = habits->pauses ? min_u64(habits->shortest_ns, each_ns) : each_ns;
    habits->longest_ns = max_u64(habits->longest_ns, each_ns);
    habits->pauses += count;
    habits->hasty_pauses += each_ns < HASTY_NS ? count : 0;
    habits->paused_ms += (double)count * milliseconds(each_ns);
}

static uint64_t watch_retry(struct habits *habits, const struct event *event)
{
    const struct logged_attempt *attempt = &event->attempt;
    uint64_t came_ns = excess(event_began_ns(event), attempt->waited_ns);
    habits->seen[FINDING_UNSAFE_WRITE].retries += attempt->unsafe ? attempt->count : 0;
    habits->seen[FINDING_KEY_CHANGED].retries += attempt->key_changed ? attempt->count : 0;
    habits->seen[FINDING_FUTILE].retries += attempt->futile ? attempt->count : 0;
    if (attempt->listener && attempt->decision == DECISION_WOULD_REFUSE)
        habits->seen[FINDING_LISTENER].retries += attempt->count;
    watch_retry_after(habits, event, came_ns);

    if (attempt->count > 1) {
        uint64_t busy_ns = event->duration_ns - event->duration_ns / attempt->count;
        add_pauses(habits, attempt->count, excess(event->span_ns, busy_ns) / (attempt->count - 1));
        return 0;
    }
    if (!habits->last_ns || attempt->layer == LAYER_TRANSPORT)
        return 0;
    add_pauses(habits, 1, excess(came_ns, habits->last_ns));
    return excess(came_ns, habits->last_ns);
}

uint64_t habits_add(struct habits *habits, const struct event *event)
{
    uint64_t pause_ns = event_is_retry(event) ? watch_retry(habits, event) : 0;
    habits->last_ns = event->time_ns;
    if (event_was_sent(event)) {
        habits->asked_at_ns = event->time_ns;
        habits->asked_ns = event->attempt.retry_after_ns;
    }
    return pause_ns;
}

static bool lacks_backoff(const struct habits *habits)
{
    if (habits->hasty_pauses >= HASTY_PAUSES_MIN && 2 * habits->hasty_pauses > habits->pauses)
        return true;
    return habits->pauses >= STEADY_PAUSES_MIN && habits->longest_ns < POLL_NS &&
           habits->longest_ns < habits->shortest_ns * 3 / 2;
}

void habits_end(struct habits *habits, const struct story *story,
                struct finding findings[FINDING_COUNT])
{
    if (lacks_backoff(habits))
        habits->seen[FINDING_NO_BACKOFF] = (struct evidence){
            .retries = habits->pauses, .after = habits->paused_ms / (double)habits->pauses};
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        habits->seen[kind].cause = story->cause;
        if (habits->seen[kind].retries)
            finding_add(&findings[kind], &habits->seen[kind], &story->deepest);
    }
    *habits = (struct habits){0};
}
