/* What a reply's headers say about trying again. A value that makes no sense is ignored. */
#include "http.h"

#include "calendar.h"

#include <string.h>

/* Beyond any window, and far from overflowing. */
#define LONGEST_NS (UINT64_C(366) * DAY_SECONDS * SECOND_NS)

enum { SAME_CLOCK_SECONDS = 2 };

/* A decimal number of `unit_ns`, with or without a fraction. */
APART static bool parse_duration(struct span text, uint64_t unit_ns, uint64_t *duration_ns)
{
    uint64_t total_ns = 0;
    size_t i = 0;
    for (; i < span_length(text) && is_digit(text.start[i]); i++)
        total_ns = min_u64(total_ns * 10 + (uint64_t)(text.start[i] - '0') * unit_ns, LONGEST_NS);
    if (i && i < span_length(text) && text.start[i] == '.')
        for (i++; i < span_length(text) && is_digit(text.start[i]); i++)
            total_ns += (uint64_t)(text.start[i] - '0') * (unit_ns /= 10);
    if (!i || i < span_length(text))
        return false;
    *duration_ns = total_ns;
    return true;
}

static unsigned month_at(struct span text, size_t at)
{
    static const char months[12][4] = {"jan", "feb", "mar", "apr", "may", "jun",
                                       "jul", "aug", "sep", "oct", "nov", "dec"};
    for (unsigned month = 0; month < COUNT_OF(months) && at + 3 <= span_length(text); month++)
        if (span_is(span_at(text.start + at, 3), months[month]))
            return month + 1;
    return 0;
}

/* Each form has a month's name and five numbers:
 *     Sun, 06 Nov 1994 08:49:37 GMT    Sunday, 06-Nov-94 08:49:37 GMT    Sun Nov  6 08:49:37 1994
 */
APART int64_t http_date_seconds(struct span text)
{
    unsigned numbers[5];
    size_t count = 0;
    unsigned month = 0;
    bool year_last = false;
    for (size_t at = 0; at < span_length(text); at++) {
        if (!month && (month = month_at(text, at)))
            year_last = !count;
        if (!is_digit(text.start[at]))
            continue;
        if (!count || !is_digit(text.start[at - 1])) {
            if (count == COUNT_OF(numbers))
                return 0;
            numbers[count++] = 0;
        }
        numbers[count - 1] =
            (unsigned)min_u64(numbers[count - 1] * 10 + (unsigned)(text.start[at] - '0'), 99999);
    }
    if (!month || count < COUNT_OF(numbers))
        return 0;

    unsigned year = numbers[year_last ? 4 : 1];
    const unsigned *time = &numbers[year_last ? 1 : 2];
    year += year < 70 ? 2000 : year < 100 ? 1900 : 0;
    if (year < 1970 || year > 9999 || !numbers[0] || numbers[0] > 31 || time[0] > 23 ||
        time[1] > 59 || time[2] > 60)
        return 0;
    return calendar_days(year, month, numbers[0]) * DAY_SECONDS + time[0] * 3600 + time[1] * 60 +
           time[2];
}

void reply_note_header(struct reply_notes *notes, enum header header, struct span value)
{
    struct reply *reply = &notes->reply;
    if (header == HEADER_RETRY_AFTER_MS && parse_duration(value, MS_NS, &reply->retry_after_ns)) {
        notes->exact = reply->has_retry_after = true;
    } else if (header == HEADER_RETRY_AFTER && !notes->exact) {
        notes->retry_at_s = http_date_seconds(value);
        reply->has_retry_after =
            notes->retry_at_s || parse_duration(value, SECOND_NS, &reply->retry_after_ns);
    } else if (header == HEADER_DATE) {
        notes->date_length =
            span_length(value) <= sizeof notes->date ? (uint8_t)span_length(value) : 0;
        memcpy(notes->date, value.start, notes->date_length);
    } else if (header == HEADER_SHOULD_RETRY) {
        reply->advice = span_is(value, "true")    ? ADVICE_RETRY
                        : span_is(value, "false") ? ADVICE_DO_NOT_RETRY
                                                  : ADVICE_NONE;
    }
}

/* A date is on the server's clock. Ours is more precise than its Date header, if the two agree. */
const struct reply *reply_finish(struct reply_notes *notes, uint64_t wall_ns)
{
    if (!reply_has_date(notes))
        return &notes->reply;
    int64_t date_s = http_date_seconds(span_at(notes->date, notes->date_length));
    int64_t skew_s = date_s ? date_s - (int64_t)(wall_ns / SECOND_NS) : 0;
    bool agree = skew_s >= -SAME_CLOCK_SECONDS && skew_s <= SAME_CLOCK_SECONDS;
    uint64_t now_s = agree ? wall_ns / SECOND_NS : (uint64_t)date_s;
    uint64_t ahead_s = min_u64(excess((uint64_t)notes->retry_at_s, now_s), LONGEST_NS / SECOND_NS);
    notes->reply.retry_after_ns = excess(ahead_s * SECOND_NS, agree ? wall_ns % SECOND_NS : 0);
    return &notes->reply;
}
