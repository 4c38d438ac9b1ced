#include "timestamp.h"

#include <string.h>
#include <time.h>

enum { YEAR_MAX = 2200 };

COLD static bool read_minute(struct minute *minute, const char *text)
{
    char copy[sizeof minute->text + 1] = "";
    struct tm parts = {0};
    memcpy(copy, text, sizeof minute->text);
    const char *end = strptime(copy, copy[10] == ' ' ? "%Y-%m-%d %H:%M" : "%Y-%m-%dT%H:%M", &parts);
    if (end != copy + sizeof minute->text || parts.tm_year < 70 || parts.tm_year > YEAR_MAX - 1900)
        return false;
    memcpy(minute->text, copy, sizeof minute->text);
    minute->time_ns = (uint64_t)timegm(&parts) * SECOND_NS;
    return true;
}

/* The shim writes UTC, but a log shipper may have changed that. */
COLD static bool apply_zone(const char *text, size_t length, uint64_t *time_ns)
{
    char zone[sizeof "+00:00"] = "";
    struct tm parts = {0};
    if (length >= sizeof zone)
        return false;
    memcpy(zone, text, length);
    if (strptime(zone, "%z", &parts) != zone + length)
        return false;
    int64_t offset_ns = parts.tm_gmtoff * (int64_t)SECOND_NS;
    *time_ns -= (uint64_t)offset_ns;
    return (int64_t)*time_ns >= 0;
}

bool timestamp_read(struct minute *last, const char *text, size_t length, uint64_t *time_ns)
{
    size_t at = strlen("2027-01-04T09:30:01");
    if (length <= at || text[16] != ':' || !is_digit(text[17]) || !is_digit(text[18]))
        return false;
    bool known = last->text[0] && !memcmp(text, last->text, sizeof last->text);
    if (!known && !read_minute(last, text))
        return false;
    uint64_t since_ns = (uint64_t)((text[17] - '0') * 10 + text[18] - '0') * SECOND_NS;
    if (text[at] == '.')
        for (uint32_t unit_ns = SECOND_NS / 10; ++at < length && is_digit(text[at]); unit_ns /= 10)
            since_ns += (uint64_t)unit_ns * (uint64_t)(text[at] - '0');
    *time_ns = last->time_ns + since_ns;
    return length - at == 1 ? text[at] == 'Z' : apply_zone(text + at, length - at, time_ns);
}
