/* Builds text in a fixed buffer without malloc, stdio or the locale, so it is safe in a signal
 * handler. What does not fit is cut off; the buffer always ends in a NUL. */
#ifndef RETRYCAP_TEXT_H
#define RETRYCAP_TEXT_H

#include "base.h"

struct text {
    char *bytes;
    size_t length;
    size_t capacity;
};

struct text text_in(char *buffer, size_t capacity);
void text_add(struct text *text, const char *string);
void text_add_char(struct text *text, char letter);
void text_add_number(struct text *text, int64_t number);

/* At least `width` digits in base 10 or 16, padded with zeros. */
void text_add_digits(struct text *text, uint64_t number, unsigned base, unsigned width);

/* 1500 as "1.5", 2000 as "2". */
void text_add_thousandths(struct text *text, uint64_t thousandths);

/* For people, rounded up: "250 ms", "30 s", "5 min". */
void text_add_duration(struct text *text, uint64_t duration_ns);

/* Somebody else's bytes, up to `limit` or a NUL. All but printable ASCII becomes %XX. */
void text_add_foreign(struct text *text, const char *bytes, size_t limit);

/* "host:port", with brackets around an IPv6 address. */
void text_add_destination(struct text *text, const char *host, size_t limit, uint16_t port);

#endif
