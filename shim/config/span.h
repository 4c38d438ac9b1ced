/* A stretch of somebody's text, which need not end in a NUL. */
#ifndef RETRYCAP_CONFIG_SPAN_H
#define RETRYCAP_CONFIG_SPAN_H

#include "text.h"

struct span {
    const char *start;
    const char *end;
};

static inline size_t span_length(struct span span)
{
    return (size_t)(span.end - span.start);
}

static inline bool span_is_empty(struct span span)
{
    return span.start == span.end;
}

static inline bool is_blank(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static inline bool is_quote(char letter)
{
    return letter == '"' || letter == '\'';
}

static inline bool is_letter(char letter)
{
    return lower_case(letter) >= 'a' && lower_case(letter) <= 'z';
}

struct span span_of(const char *string);
struct span span_trim(struct span span);

/* Trimmed, and without the quotes around it, if any. */
struct span span_unquote(struct span span);

/* The first of any of `letters`; or span.end. */
const char *span_find(struct span span, const char *letters);

/* If the span starts with `prefix`, in any letter case, moves past it. */
bool span_skip(struct span *span, const char *prefix);

/* The span's place among `words`, which have spaces between them; or -1. Ignores letter case. */
int span_among(struct span span, const char *words);

/* Takes the digits at the start. False if there are none, or too many for any setting. */
bool span_take_number(struct span *span, uint64_t *number);

/* True if it holds only ASCII letters, digits and `others`. */
bool span_is_made_of(struct span span, const char *others);

/* In quotes, made printable, and cut if it is long. */
void text_add_quoted(struct text *text, struct span span);

#endif
