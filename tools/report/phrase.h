/* Figures and names as people read them. Each comes back by value, so `say_count(n).text` can be
 * an argument, and lasts until that call returns. */
#ifndef RETRYCAP_REPORT_PHRASE_H
#define RETRYCAP_REPORT_PHRASE_H

#include "story.h"

struct word {
    char text[64];
};

/* Holds two calls' names with a sentence around them. */
struct phrase {
    char text[4096];
};

struct phrase say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_more(struct phrase *phrase, const char *format, ...) __attribute__((format(printf, 2, 3)));

struct word say_count(uint64_t count);                                      /* 12,345 */
struct word say_counted(uint64_t count, const char *one, const char *many); /* 2 retries */
struct word say_calls(uint64_t count);
struct word say_retries(uint64_t count);
struct word say_share(int64_t part, int64_t whole); /* never 100% or 0% by rounding */
struct word say_factor(double factor);              /* 3, 2.5, 1.02 */
struct word say_duration(double duration_ms);
struct word say_cause(struct cause cause);
struct word say_depths(const struct spread *depth); /* p50/p95/max */

enum time_form { TIME_PLAIN, TIME_RFC_3339 }; /* both in UTC */
struct word say_time(uint64_t time_ns, enum time_form form);

struct phrase say_destination(const char *host, uint16_t port);
struct phrase say_call(const struct event *event);   /* GET example.com:443/orders by curl */
struct phrase say_layers(const struct story *story); /* sh ×3 → app ×3 = 9 */

#endif
