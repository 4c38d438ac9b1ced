/* Turns the text of one value into its field. */
#include "keys.h"

#include <string.h>

static const char *const NOT_ACCEPTED = "";

/* People say "nothing" in many ways; any of them stands for the word in the key's row. */
static bool means_its_word(const struct key_row *row, struct span value)
{
    bool is_limit = row->worded != 0;
    return row->words[0] && is_letter(*value.start) &&
           span_among(value, is_limit ? "off none unlimited" : "off none no false") >= 0;
}

/* "1.25" as 1250. */
static bool take_thousandths(struct span *span, uint64_t *thousandths)
{
    uint64_t whole = 0;
    bool has_digits = span->start < span->end && is_digit(*span->start);
    if (has_digits && !span_take_number(span, &whole))
        return false;
    *thousandths = whole * 1000;
    if (span_length(*span) < 2 || span->start[0] != '.' || !is_digit(span->start[1]))
        return has_digits;
    uint64_t worth = 100;
    for (span->start++; span->start < span->end && is_digit(*span->start); span->start++) {
        if (!worth && *span->start != '0')
            return false;
        *thousandths += worth * (uint64_t)(*span->start - '0');
        worth /= 10;
    }
    return true;
}

static uint64_t take_unit_ns(struct span *span)
{
    static const struct {
        char words[40];
        uint64_t ns;
    } units[] = {{"ms msec millisecond milliseconds", MS_NS},
                 {"s sec secs second seconds", SECOND_NS},
                 {"m min mins minute minutes", MINUTE_NS},
                 {"h hr hour hours", HOUR_NS}};
    *span = span_trim(*span);
    struct span word = {span->start, span->start};
    while (word.end < span->end && is_letter(*word.end))
        word.end++;
    *span = span_trim((struct span){word.end, span->end});
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (span_among(word, units[i].words) >= 0)
            return units[i].ns;
    return 0;
}

/* "250ms", "1.5 s", "1m30s", or a bare 0. */
static const char *parse_duration(struct span value, uint64_t *ns)
{
    value = span_trim(value);
    *ns = 0;
    if (span_is(value, "0"))
        return NULL;
    do {
        uint64_t thousandths;
        if (!take_thousandths(&value, &thousandths))
            return NOT_ACCEPTED;
        if (span_is_empty(value))
            return "has no unit";
        uint64_t step_ns = take_unit_ns(&value) / 1000;
        if (!step_ns || thousandths > (DURATION_MAX_NS - *ns) / step_ns)
            return NOT_ACCEPTED;
        *ns += thousandths * step_ns;
    } while (!span_is_empty(value));
    return NULL;
}

static const char *parse_ratio(struct span value, uint64_t *milli)
{
    if (!take_thousandths(&value, milli))
        return NOT_ACCEPTED;
    value = span_trim(value);
    if (*milli % 100 == 0 && span_skip(&value, "%"))
        *milli /= 100;
    return span_is_empty(value) ? NULL : NOT_ACCEPTED;
}

static const char *parse_amount(const struct key_row *row, struct span value, uint64_t *amount)
{
    const char *fault = NULL;
    if (row->type == TYPE_RATIO)
        fault = parse_ratio(value, amount);
    else if (row->type != TYPE_NUMBER)
        fault = parse_duration(value, amount);
    else if (!span_take_number(&value, amount) || !span_is_empty(value))
        fault = NOT_ACCEPTED;
    if (!fault && (*amount < row->least || *amount > row->most))
        fault = "is out of range";
    return fault;
}

static const char *store_amount(const struct key_row *row, struct span value, void *field)
{
    uint64_t amount = row->worded;
    const char *fault = means_its_word(row, value) ? NULL : parse_amount(row, value, &amount);
    if (!fault && row->type == TYPE_DURATION)
        *(uint64_t *)field = amount;
    else if (!fault)
        *(uint32_t *)field = (uint32_t)amount;
    return fault;
}

static const char *store_choice(const struct key_row *row, struct span value, uint32_t *field)
{
    int place = span_among(span_is(value, "honour") ? span_of("honor") : value, row->words);
    if (place < 0)
        return NOT_ACCEPTED;
    *field = (uint32_t)place;
    return NULL;
}

static const char *store_switch(struct span value, bool *field)
{
    int place = span_among(value, "false true no yes off on 0 1");
    if (place < 0)
        return NOT_ACCEPTED;
    *field = place % 2;
    return NULL;
}

static const char *store_backoff(const struct key_row *row, struct span value,
                                 struct backoff *field)
{
    struct backoff backoff = {0};
    if (!means_its_word(row, value) && !span_is(value, "0")) {
        struct span cap = value;
        while (!span_skip(&cap, ".."))
            if (cap.start++ == cap.end)
                return NOT_ACCEPTED;
        if (span_skip(&cap, "."))
            return NOT_ACCEPTED;
        const char *fault =
            parse_amount(row, (struct span){value.start, cap.start - 2}, &backoff.base_ns);
        if (fault || (fault = parse_amount(row, cap, &backoff.cap_ns)))
            return fault;
        if (backoff.base_ns > backoff.cap_ns)
            return "has a base above its cap";
    }
    *field = backoff;
    return NULL;
}

/* "503", "500-599" or "5xx". */
static bool take_statuses(struct span *list, uint64_t *first, uint64_t *last)
{
    if (!span_take_number(list, first))
        return false;
    *last = *first;
    if (span_skip(list, "xx")) {
        *first *= 100;
        *last = *first + 99;
    }
    *list = span_trim(*list);
    if (span_skip(list, "-")) {
        *list = span_trim(*list);
        return span_take_number(list, last);
    }
    return true;
}

static const char *store_statuses(const struct key_row *row, struct span list,
                                  struct status_set *field)
{
    struct status_set set = {0};
    if (means_its_word(row, list))
        list.start = list.end;
    while (!span_is_empty(list)) {
        uint64_t first, last;
        if (!take_statuses(&list, &first, &last))
            return NOT_ACCEPTED;
        if (first > last)
            return "has a range that runs backwards";
        if (first < STATUS_LEAST || last > STATUS_MOST)
            return "is out of range";
        for (uint64_t status = first; status <= last; status++)
            set.bits[status / 64] |= UINT64_C(1) << (status % 64);
        list = span_trim(list);
        span_skip(&list, ",");
        list = span_trim(list);
    }
    *field = set;
    return NULL;
}

static const char *store_name(const struct key_row *row, struct span value, char *field)
{
    if (span_is(value, row->words) || span_is(value, "off"))
        value.start = value.end;
    else if (span_length(value) >= NAME_SIZE)
        return "is too long";
    else if (!span_is_made_of(value, "._-") || *value.start == '.' || *value.start == '-')
        return NOT_ACCEPTED;
    memcpy(field, value.start, span_length(value));
    field[span_length(value)] = '\0';
    return NULL;
}

static const char *store_log(struct target *target, struct span value)
{
    enum log_target log = LOG_FILE;
    if (span_is(value, "stderr"))
        log = LOG_STDERR;
    else if (means_its_word(&key_rows[KEY_LOG], value))
        log = LOG_OFF;
    else if (span_among(value, "- 0 1 on yes true stdout syslog journal journald json") >= 0)
        return "does not look like a file (./ before it makes it one)";

    const char *fault = NULL;
    if (log == LOG_FILE)
        fault = path_store(target, target->settings->log_path, value);
    else
        target->settings->log_path[0] = '\0';
    if (!fault)
        target->settings->log = log;
    return fault;
}

const char *value_store(struct target *target, enum key key, struct span value)
{
    const struct key_row *row = &key_rows[key];
    void *field = key_field(key, target->settings, target->policy);
    if (span_is_empty(value))
        return "is empty";
    switch (row->type) {
    case TYPE_CHOICE:
        return store_choice(row, value, field);
    case TYPE_SWITCH:
        return store_switch(value, &target->strict);
    case TYPE_BACKOFF:
        return store_backoff(row, value, field);
    case TYPE_STATUSES:
        return store_statuses(row, value, field);
    case TYPE_LOG:
        return store_log(target, value);
    case TYPE_NAME:
        return store_name(row, value, field);
    case TYPE_FOLDER:
        if (!span_is(value, row->words))
            return path_store(target, field, value);
        *(char *)field = '\0';
        return NULL;
    default:
        return store_amount(row, value, field);
    }
}
