/* A stretch of somebody's text, which need not end in a NUL. */
#ifndef RETRYCAP_SPAN_H
#define RETRYCAP_SPAN_H

#include "text.h"

#include <string.h>

/* Inline, a constant argument costs a comparison or two. */
#define FOLDED inline __attribute__((always_inline))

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
    return (unsigned char)letter <= ' ' && (letter == ' ' || (letter >= '\t' && letter <= '\r'));
}

static inline bool is_quote(char letter)
{
    return letter == '"' || letter == '\'';
}

static inline bool is_letter(char letter)
{
    return lower_case(letter) >= 'a' && lower_case(letter) <= 'z';
}

static FOLDED bool is_one_of(char letter, const char *letters)
{
    bool found = false;
    for (size_t i = 0; i < strlen(letters); i++)
        found |= letter == letters[i];
    return found;
}

static inline struct span span_of(const char *string)
{
    return (struct span){string, string + strlen(string)};
}

static inline struct span span_at(const char *start, size_t length)
{
    return (struct span){start, start + length};
}

/* As much as fits, and a NUL. */
void span_copy(char *to, size_t size, struct span span);

struct span span_trim(struct span span);

/* Trimmed, and without the quotes around it, if any. */
struct span span_unquote(struct span span);

/* The first of any of `letters`; or span.end. */
static FOLDED const char *span_find(struct span span, const char *letters)
{
    while (span.start < span.end && !is_one_of(*span.start, letters))
        span.start++;
    return span.start;
}

/* If the span starts with `prefix`, in any letter case, moves past it. */
static FOLDED bool span_skip(struct span *span, const char *prefix)
{
    size_t length = strlen(prefix);
    if (span_length(*span) < length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (span->start[i] != prefix[i] && lower_case(span->start[i]) != lower_case(prefix[i]))
            return false;
    span->start += length;
    return true;
}

static FOLDED bool span_starts_with(struct span span, const char *prefix)
{
    return span_skip(&span, prefix);
}

/* Ignores letter case. */
static FOLDED bool span_is(struct span span, const char *word)
{
    return span_length(span) == strlen(word) && span_skip(&span, word);
}

/* The span's place among `words`, which have spaces between them; or -1. Ignores letter case. */
int span_among(struct span span, const char *words);

/* Takes the digits at the start. False if there are none, or too many for any setting or counter.
 */
bool span_take_number(struct span *span, uint64_t *number);

/* True if it holds only ASCII letters, digits and `others`. */
static FOLDED bool span_is_made_of(struct span span, const char *others)
{
    for (const char *at = span.start; at < span.end; at++)
        if (!is_letter(*at) && !is_digit(*at) && !is_one_of(*at, others))
            return false;
    return true;
}

/* In quotes, made printable, and cut if it is long. */
void text_add_quoted(struct text *text, struct span span);

#endif
