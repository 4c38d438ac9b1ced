#include "phrase.h"

#include "calendar.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct word say_count(uint64_t count)
{
    struct word word;
    struct text text = text_in(word.text, sizeof word.text);
    uint64_t unit = 1;
    while (count / unit >= 1000)
        unit *= 1000;
    text_add_digits(&text, count / unit, 10, 1);
    for (unit /= 1000; unit; unit /= 1000) {
        text_add_char(&text, ',');
        text_add_digits(&text, count / unit % 1000, 10, 3);
    }
    return word;
}

struct word say_counted(uint64_t count, const char *one, const char *many)
{
    struct word word;
    snprintf(word.text, sizeof word.text, "%.26s %s", say_count(count).text,
             count == 1 ? one : many);
    return word;
}

struct word say_calls(uint64_t count)
{
    return say_counted(count, "call", "calls");
}

struct word say_retries(uint64_t count)
{
    return say_counted(count, "retry", "retries");
}

struct word say_share(int64_t part, int64_t whole)
{
    struct word word = {"-"};
    if (whole <= 0)
        return word;
    double tenths = round(1000.0 * (double)part / (double)whole);
    if (part > 0 && part < whole)
        tenths = fmin(fmax(tenths, 1), 999);
    snprintf(word.text, sizeof word.text, "%g%%", tenths / 10);
    return word;
}

struct word say_factor(double factor)
{
    struct word word;
    if (factor >= 100)
        return say_count((uint64_t)round(factor));
    snprintf(word.text, sizeof word.text, "%.3g", factor);
    return word;
}

struct word say_duration(double duration_ms)
{
    static const struct unit {
        const char *name;
        double ms;
        double below_ms;
    } units[] = {
        {"ms", 1, 999.5},      {"s", 1e3, 120e3},      {"min", 60e3, 7200e3},
        {"h", 3600e3, 1728e5}, {"d", 864e5, INFINITY},
    };
    const struct unit *unit = units;
    while (duration_ms >= unit->below_ms)
        unit++;
    struct word word;
    double amount = duration_ms / unit->ms;
    snprintf(word.text, sizeof word.text, "%.10g %s",
             amount < 10 ? round(amount * 10) / 10 : round(amount), unit->name);
    return word;
}

struct word say_cause(struct cause cause)
{
    struct word word = {"no failure logged"};
    if (*error_words[cause.error])
        snprintf(word.text, sizeof word.text, "%s", error_words[cause.error]);
    else if (cause.status)
        snprintf(word.text, sizeof word.text, "HTTP %u", cause.status);
    else if (cause.outcome)
        snprintf(word.text, sizeof word.text, "%s", outcome_words[cause.outcome]);
    for (char *gap = word.text; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return word;
}

struct word say_depths(const struct spread *depth)
{
    struct word word = {"-"};
    if (depth->max)
        snprintf(word.text, sizeof word.text, "%" PRIu64 "/%" PRIu64 "/%" PRIu64, depth->p50,
                 depth->p95, depth->max);
    return word;
}

struct word say_time(uint64_t time_ns, enum time_form form)
{
    struct word word;
    struct text text = text_in(word.text, sizeof word.text);
    text_add_timestamp(&text, time_ns);
    if (form == TIME_PLAIN) {
        word.text[strlen("2027-01-04")] = ' ';
        word.text[strlen("2027-01-04 09:30:01")] = '\0';
    }
    return word;
}

struct phrase say_destination(const char *host, uint16_t port)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    if (port)
        text_add_destination(&text, host, strlen(host), port);
    else
        text_add(&text, host);
    return phrase;
}

struct phrase say_call(const struct event *event)
{
    const char *program = event_text(event, TEXT_PROGRAM);
    return say("%s %s%s%s%s",
               event->kind == KIND_CONNECT ? "connect to" : event_text(event, TEXT_METHOD),
               say_destination(event_text(event, TEXT_HOST), event->port).text,
               event_text(event, TEXT_PATH), *program ? " by " : "", program);
}

struct phrase say_layers(const struct story *story)
{
    struct branch branches[BRANCHES_MAX];
    size_t count = story_branches(story, branches);
    struct phrase phrase;
    phrase.text[0] = '\0';
    for (size_t index = 0; index < count; index++)
        say_more(&phrase, "%s%s ×%s", index ? " → " : "", branches[index].name,
                 say_factor(branches[index].factor).text);
    if (count)
        say_more(&phrase, " = %s", say_count(branches[count - 1].attempts).text);
    return phrase;
}
