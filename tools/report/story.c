#include "story.h"

#include <math.h>

void story_begin(struct story *story, const struct event *event)
{
    memset(story, 0, offsetof(struct story, deepest));
    story->began_ns = event_began_ns(event);
    story->step = event->attempt.step;
    event_copy(&story->deepest, event);
}

/* The attempt was counted when it ended; only its outcome changes. */
static void amend(struct story *story, const struct logged_attempt *attempt)
{
    int change = outcome_is_failure(attempt->outcome) ? 1 : -1;
    if (attempt->depth)
        story->good_retries -= change;
    else
        story->failed_first_attempts += change;
}

static void count_attempts(struct story *story, const struct event *event)
{
    const struct logged_attempt *attempt = &event->attempt;
    struct figures *figures = &story->figures;
    bool sent = event_was_sent(event);
    if (attempt->decision == DECISION_WOULD_REFUSE)
        figures->would_refuse += attempt->count;
    figures->held_ms += milliseconds(attempt->waited_ns);
    story->busy_ms += milliseconds(event->duration_ns);
    if (outcome_is_failure(attempt->outcome))
        figures->failed_ms += milliseconds(event->duration_ns);
    if (!attempt->depth) {
        if (!sent || outcome_is_failure(attempt->outcome))
            story->failed_first_attempts += attempt->count;
        return;
    }
    *(sent ? &figures->retries_sent : &figures->retries_refused) += attempt->count;
    figures->layer_retries[attempt->layer] += attempt->count;
    if (outcome_is_good(attempt->outcome) || attempt->outcome == OUTCOME_FALLBACK)
        story->good_retries += attempt->count;
}

void story_add(struct story *story, const struct event *event)
{
    const struct logged_attempt *attempt = &event->attempt;
    if (attempt->amends)
        amend(story, attempt);
    else
        count_attempts(story, event);
    if (outcome_is_failure(attempt->outcome))
        story->cause = (struct cause){attempt->status, attempt->error, attempt->outcome};
    story->began_ns = min_u64(story->began_ns, event_began_ns(event));
    story->ended_ns = event->time_ns;
    if (attempt->depth > story->deepest.attempt.depth)
        event_copy(&story->deepest, event);
}

void story_end(struct story *story)
{
    struct figures *figures = &story->figures;
    bool retried = figures_retries(figures) > 0;
    if (story->failed_first_attempts < 0)
        story->failed_first_attempts = 0;
    figures->calls = story->failed_first_attempts ? story->failed_first_attempts : retried;
    if (story->good_retries > 0)
        figures->recovered =
            (int64_t)min_u64((uint64_t)story->good_retries, (uint64_t)figures->calls);
    figures->given_up = figures->calls - figures->recovered;
    if (retried)
        figures->waiting_ms = fmax(milliseconds(story->ended_ns - story->began_ns) - story->busy_ms,
                                   figures->held_ms);
}

size_t story_branches(const struct story *story, struct branch branches[BRANCHES_MAX])
{
    const struct event *event = &story->deepest;
    size_t count = 0;
    uint64_t attempts = 1;
    for (unsigned rank = LAYER_JOB + event->attempt.job_count - 1U; rank > LAYER_NONE; rank--) {
        struct branch branch = {.layer = rank < LAYER_JOB ? (enum layer)rank : LAYER_JOB};
        branch.name = layer_words[branch.layer];
        if (branch.layer != LAYER_JOB) {
            branch.retries = event->attempt.inner_retries[rank];
        } else {
            const char *program = event_text(event, TEXT_JOB + rank - LAYER_JOB);
            branch.name = *program ? program : branch.name;
            branch.retries = event->attempt.job_retries[rank - LAYER_JOB];
        }
        branch.attempts = attempts + branch.retries;
        branch.factor = (double)branch.attempts / (double)attempts;
        attempts = branch.attempts;
        if (branch.retries)
            branches[count++] = branch;
    }
    return count;
}
