#include "span.h"

enum { DIGITS_MAX = 12, QUOTED_MAX = 48 };

APART void span_copy(char *to, size_t size, struct span span)
{
    size_t kept = min_u64(span_length(span), size - 1);
    to[kept] = '\0';
    memcpy(to, span.start, kept);
}

/* Text that is copied from a web page has these for spaces. */
static bool is_no_break_space(const char *two_bytes)
{
    return two_bytes[0] == '\xC2' && two_bytes[1] == '\xA0';
}

struct span span_trim(struct span span)
{
    for (;;) {
        while (!span_is_empty(span) && is_blank(*span.start))
            span.start++;
        while (!span_is_empty(span) && is_blank(span.end[-1]))
            span.end--;
        if (span_length(span) >= 2 && UNLIKELY(is_no_break_space(span.start)))
            span.start += 2;
        else if (span_length(span) >= 2 && UNLIKELY(is_no_break_space(span.end - 2)))
            span.end -= 2;
        else
            return span;
    }
}

struct span span_unquote(struct span span)
{
    span = span_trim(span);
    if (span_length(span) >= 2 && is_quote(*span.start) && span.end[-1] == *span.start)
        return span_trim((struct span){span.start + 1, span.end - 1});
    return span;
}

int span_among(struct span span, const char *words)
{
    for (int place = 0; *words; place++) {
        const char *at = span.start;
        for (; at != span.end && *words > ' ' && lower_case(*at) == *words; at++)
            words++;
        if (at == span.end && *words <= ' ')
            return place;
        while (*words && *words++ != ' ')
            continue;
    }
    return -1;
}

bool span_take_number(struct span *span, uint64_t *number)
{
    size_t digits = 0;
    for (*number = 0; span->start < span->end && is_digit(*span->start); span->start++) {
        if (++digits > DIGITS_MAX)
            return false;
        *number = *number * 10 + (uint64_t)(*span->start - '0');
    }
    return digits > 0;
}

void text_add_quoted(struct text *text, struct span span)
{
    text_add_char(text, '"');
    text_add_foreign(text, span.start, min_u64(span_length(span), QUOTED_MAX));
    text_add(text, span_length(span) > QUOTED_MAX ? "...\"" : "\"");
}
