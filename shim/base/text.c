#include "text.h"

struct text text_in(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.bytes = buffer, .capacity = capacity};
}

void text_add_char(struct text *text, char letter)
{
    if (text->length + 1 >= text->capacity)
        return;
    text->bytes[text->length++] = letter;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    for (; *string; string++)
        text_add_char(text, *string);
}

void text_add_digits(struct text *text, uint64_t number, unsigned base, unsigned width)
{
    char digits[20];
    unsigned count = 0;
    do {
        digits[count++] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    for (; width > count; width--)
        text_add_char(text, '0');
    while (count)
        text_add_char(text, digits[--count]);
}

void text_add_number(struct text *text, int64_t number)
{
    if (number < 0)
        text_add_char(text, '-');
    text_add_digits(text, number < 0 ? -(uint64_t)number : (uint64_t)number, 10, 1);
}

void text_add_thousandths(struct text *text, uint64_t thousandths)
{
    uint64_t fraction = thousandths % 1000;
    unsigned width = 3;
    text_add_digits(text, thousandths / 1000, 10, 1);
    if (!fraction)
        return;
    for (; fraction % 10 == 0; width--)
        fraction /= 10;
    text_add_char(text, '.');
    text_add_digits(text, fraction, 10, width);
}

void text_add_duration(struct text *text, uint64_t duration_ns)
{
    static const struct {
        uint64_t up_to_ns, unit_ns;
        const char *name;
    } units[] = {{999 * MS_NS, MS_NS, " ms"},
                 {120 * SECOND_NS, SECOND_NS, " s"},
                 {120 * MINUTE_NS, MINUTE_NS, " min"},
                 {NEVER, 60 * MINUTE_NS, " h"}};
    size_t i = 0;
    while (duration_ns > units[i].up_to_ns)
        i++;
    uint64_t unit_ns = units[i].unit_ns;
    text_add_digits(text, duration_ns / unit_ns + (duration_ns % unit_ns != 0), 10, 1);
    text_add(text, units[i].name);
}

void text_add_foreign(struct text *text, const char *bytes, size_t limit)
{
    static const char hex[] = "0123456789ABCDEF";
    for (size_t i = 0; i < limit && bytes[i]; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte >= ' ' && byte <= '~') {
            text_add_char(text, bytes[i]);
        } else {
            text_add_char(text, '%');
            text_add_char(text, hex[byte >> 4]);
            text_add_char(text, hex[byte & 15]);
        }
    }
}

void text_add_destination(struct text *text, const char *host, size_t limit, uint16_t port)
{
    bool ipv6 = false;
    for (size_t i = 0; i < limit && host[i]; i++)
        ipv6 |= host[i] == ':';
    text_add(text, ipv6 ? "[" : "");
    text_add_foreign(text, host, limit);
    text_add(text, ipv6 ? "]:" : ":");
    text_add_number(text, port);
}
