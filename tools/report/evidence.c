/* Each finding in words. */
#include "explain.h"

static struct phrase tally(const struct finding *finding, const char *what)
{
    return say("%s of %s %s. Worst: %s", say_retries(finding->retries).text,
               say_calls(finding->cases).text, what, say_call(&finding->example).text);
}

static struct phrase repeats(const struct finding *finding, const char *what)
{
    return say("%s, %s (%s).", tally(finding, what).text, say_retries(finding->worst.retries).text,
               say_cause(finding->worst.cause).text);
}

static struct phrase unsafe_write(const struct finding *finding)
{
    return repeats(finding, "repeated a write that may already have been applied, without the same "
                            "Idempotency-Key");
}

static struct phrase key_changed(const struct finding *finding)
{
    return repeats(finding, "carried a new Idempotency-Key, so the server could not tell that it "
                            "had seen the request");
}

static struct phrase listener(const struct finding *finding)
{
    return repeats(finding, "cannot be refused without sockets = enforce, because the process "
                            "listens on TCP and may be relaying other people's requests");
}

static struct phrase futile(const struct finding *finding)
{
    return repeats(finding, "repeated a failure that cannot change");
}

static struct phrase retry_after(const struct finding *finding)
{
    return say("%s, which was asked to wait %s and came back after %s.",
               tally(finding, "came before the server's time").text,
               say_duration(finding->worst.before).text, say_duration(finding->worst.after).text);
}

static struct phrase starved(const struct finding *finding)
{
    return say("%s found the budget spent at the very first retry. One was %s, step %s, after "
               "%s had been paid for up to depth %s.",
               say_calls(finding->cases).text, say_call(&finding->example).text,
               say_count(finding->example.attempt.step).text, say_call(&finding->culprit).text,
               say_count(finding->culprit.attempt.depth).text);
}

static struct phrase no_backoff(const struct finding *finding)
{
    return say("%s, %s with a mean pause of %s.",
               tally(finding, "came at once, or after a short pause that never grew").text,
               say_retries(finding->worst.retries).text, say_duration(finding->worst.after).text);
}

static struct phrase lockstep(const struct finding *finding)
{
    const struct event *example = &finding->example;
    return say("%s came in waves, with no jitter. Largest: %s to %s failed together and all came "
               "back after %s, give or take %s.",
               say_retries(finding->retries).text, say_calls(finding->worst.retries).text,
               say_destination(event_text(example, TEXT_HOST), example->port).text,
               say_duration(finding->worst.before).text, say_duration(finding->worst.after).text);
}

static struct phrase rising(const struct finding *finding)
{
    struct word part = say_duration(finding->span_ms);
    return say(
        "Retries went from %s a minute in their first %s to %s a minute in the log's last %s.",
        say_factor(finding->worst.before).text, part.text, say_factor(finding->worst.after).text,
        part.text);
}

const struct finding_words finding_words[FINDING_COUNT] = {
    [FINDING_UNSAFE_WRITE] = {"unsafe_write", "Unsafe repeated writes", unsafe_write},
    [FINDING_KEY_CHANGED] = {"key_changed", "Changing idempotency keys", key_changed},
    [FINDING_LISTENER] = {"listener", "Uncapped retries in a server", listener},
    [FINDING_FUTILE] = {"futile", "Futile retries", futile},
    [FINDING_RETRY_AFTER] = {"retry_after_ignored", "Retry-After ignored", retry_after},
    [FINDING_STARVED] = {"starved", "Early calls starved later ones", starved},
    [FINDING_NO_BACKOFF] = {"no_backoff", "Loops with no backoff", no_backoff},
    [FINDING_LOCKSTEP] = {"lockstep", "Retries in lockstep", lockstep},
    [FINDING_RISING] = {"rising", "A rising retry rate", rising},
};
