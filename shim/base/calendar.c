#include "calendar.h"

static int64_t leap_days_through(int64_t year)
{
    return year / 4 - year / 100 + year / 400;
}

int64_t calendar_days(int64_t year, unsigned month, unsigned day)
{
    static const short before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    int64_t leap_days = leap_days_through(month > 2 ? year : year - 1) - leap_days_through(1969);
    return (year - 1970) * 365 + leap_days + before_month[(month - 1) % 12] + day - 1;
}

void text_add_timestamp(struct text *text, uint64_t wall_ns)
{
    uint64_t seconds = wall_ns / SECOND_NS;
    int64_t days = (int64_t)(seconds / DAY_SECONDS);
    int64_t year = 1970 + days / 365;
    unsigned month = 12;
    while (calendar_days(year, 1, 1) > days)
        year--;
    while (calendar_days(year, month, 1) > days)
        month--;

    const struct {
        uint64_t value;
        unsigned width;
        char after;
    } parts[] = {{(uint64_t)year, 4, '-'},
                 {month, 2, '-'},
                 {(uint64_t)(days - calendar_days(year, month, 1)) + 1, 2, 'T'},
                 {seconds / 3600 % 24, 2, ':'},
                 {seconds / 60 % 60, 2, ':'},
                 {seconds % 60, 2, '.'},
                 {wall_ns / 1000 % 1000000, 6, 'Z'}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_add_digits(text, parts[i].value, 10, parts[i].width);
        text_add_char(text, parts[i].after);
    }
}
