/* Text for people, made by value: `say(...).text` can be an argument, and lasts until the end of
 * the statement. What does not fit is cut off. */
#ifndef RETRYCAP_COMMON_SAY_H
#define RETRYCAP_COMMON_SAY_H

#include "text.h"

#define FORMATS(place) __attribute__((format(printf, place, (place) + 1)))

struct phrase {
    char text[4096];
};

struct phrase say(const char *format, ...) FORMATS(1);
void say_more(struct phrase *phrase, const char *format, ...) FORMATS(2);

/* Adds to `problem`, and returns false for the caller to pass on. */
bool say_problem(struct text *problem, const char *format, ...) FORMATS(2);

/* Safe on a terminal: control characters and invalid UTF-8 become %XX. */
struct phrase printable(const char *text);

/* Empties the phrase, for functions that add to a text. */
static inline struct text text_of(struct phrase *phrase)
{
    return text_in(phrase->text, sizeof phrase->text);
}

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
