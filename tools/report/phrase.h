/* A report's figures and names as people read them. A word is a short phrase, and as fleeting. */
#ifndef RETRYCAP_REPORT_PHRASE_H
#define RETRYCAP_REPORT_PHRASE_H

#include "../common/say.h"
#include "story.h"

struct word {
    char text[64];
};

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
