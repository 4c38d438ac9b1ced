/* Turns a line's JSON members into an event, by the table in fields.c. */
#include "event.h"

#include "fields.h"
#include "json.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { FORMAT_VERSION = 1, YEAR_MAX = 2200 };

/* No real figure comes near this, and sums of such figures do not overflow. */
#define FIGURE_MAX 1e12
#define BIT(field) (UINT64_C(1) << (field))

static const uint64_t required_fields[EVENT_TYPE_COUNT] = {
    [EVENT_ATTEMPT] = BIT(FIELD_TIME) | BIT(FIELD_RUN) | BIT(FIELD_CALL) | BIT(FIELD_DEPTH) |
                      BIT(FIELD_DECISION) | BIT(FIELD_HOST),
    [EVENT_SUMMARY] = BIT(FIELD_TIME) | BIT(FIELD_RUN) | BIT(FIELD_HOST),
    [EVENT_EXIT] = BIT(FIELD_TIME) | BIT(FIELD_RUN) | BIT(FIELD_STATUS),
};

/* The parser has checked the number's form, and the line goes on after it, so strtod() stops.
 * Plain decimals, which are all that the shim writes, are too many to leave to it. */
static double number_of(const struct json_member *member)
{
    uint64_t digits = 0;
    double scale = 0;
    if (member->type != JSON_NUMBER)
        return NAN;
    if (member->length > 18)
        return strtod(member->text, NULL);
    for (size_t at = 0; at < member->length; at++) {
        char letter = member->text[at];
        if (is_digit(letter)) {
            digits = digits * 10 + (uint64_t)(letter - '0');
            scale *= 10;
        } else if (letter == '.') {
            scale = 1;
        } else {
            return strtod(member->text, NULL);
        }
    }
    return scale > 0 ? (double)digits / scale : (double)digits;
}

static bool read_number(const struct json_member *member, enum form form, uint64_t *value)
{
    double number = number_of(member);
    if (!(fabs(number) <= FIGURE_MAX) || (number < 0 && form != FORM_SIGNED))
        return false;
    int64_t whole = (int64_t)number;
    *value = (uint64_t)(form == FORM_MILLISECONDS ? (int64_t)(number * 1e3 + 0.5) * 1000 : whole);
    return form == FORM_MILLISECONDS || (double)whole == number;
}

static bool read_hex(const struct json_member *member, uint64_t *value)
{
    bool valid = member->length && member->length <= 16;
    for (size_t at = 0; at < member->length; at++) {
        unsigned letter = (unsigned char)member->text[at];
        valid &= (letter - '0' < 10) | ((letter | 0x20) - 'a' < 6);
        *value = *value << 4 | ((letter & 15) + 9 * (letter >> 6));
    }
    return valid;
}

static bool read_word(const struct json_member *member, const struct field *field, uint64_t *value)
{
    for (*value = 0; member->length && *value < field->word_count; ++*value) {
        const char *word = field->words[*value];
        if (word[0] == member->text[0] && strlen(word) == member->length &&
            !memcmp(word, member->text, member->length))
            return true;
    }
    /* An error's type is a status, or a name that only people read. */
    *value = ERROR_STATUS;
    return field->words == error_words;
}

static bool read_minute(struct event_parser *parser, const char *text)
{
    char minute[sizeof parser->minute + 1] = "";
    struct tm parts = {0};
    memcpy(minute, text, sizeof parser->minute);
    const char *end =
        strptime(minute, minute[10] == ' ' ? "%Y-%m-%d %H:%M" : "%Y-%m-%dT%H:%M", &parts);
    if (end != minute + sizeof parser->minute || parts.tm_year < 70 ||
        parts.tm_year > YEAR_MAX - 1900)
        return false;
    memcpy(parser->minute, minute, sizeof parser->minute);
    parser->minute_ns = (uint64_t)timegm(&parts) * SECOND_NS;
    return true;
}

/* The shim writes UTC, but a log shipper may have changed that. */
static bool apply_zone(const char *text, size_t length, uint64_t *time_ns)
{
    char zone[sizeof "+00:00"] = "";
    struct tm parts = {0};
    if (length == 1 || length >= sizeof zone)
        return length == 1 && text[0] == 'Z';
    memcpy(zone, text, length);
    if (strptime(zone, "%z", &parts) != zone + length)
        return false;
    int64_t offset_ns = parts.tm_gmtoff * (int64_t)SECOND_NS;
    *time_ns -= (uint64_t)offset_ns;
    return (int64_t)*time_ns >= 0;
}

static bool read_time(struct event_parser *parser, const struct json_member *member,
                      uint64_t *value)
{
    const char *text = member->text;
    size_t at = strlen("2027-01-04T09:30:01");
    if (member->length <= at || text[16] != ':' || !is_digit(text[17]) || !is_digit(text[18]))
        return false;
    if (memcmp(text, parser->minute, sizeof parser->minute) != 0 && !read_minute(parser, text))
        return false;
    *value = parser->minute_ns + (uint64_t)((text[17] - '0') * 10 + text[18] - '0') * SECOND_NS;
    if (text[at] == '.')
        for (uint64_t unit_ns = SECOND_NS / 10; ++at < member->length && is_digit(text[at]);
             unit_ns /= 10)
            *value += unit_ns * (uint64_t)(text[at] - '0');
    return apply_zone(text + at, member->length - at, value);
}

static bool add_text(struct event *event, unsigned which, size_t length_max,
                     const struct json_member *member)
{
    size_t at = event->size - offsetof(struct event, texts);
    if (member->type != JSON_STRING || event->text_at[which] || at + length_max >= EVENT_TEXTS_SIZE)
        return false;
    struct text text = text_in(event->texts + at, length_max + 1);
    text_add_foreign(&text, member->text, member->length);
    event->text_at[which] = (uint16_t)at;
    event->size = (uint16_t)(event->size + text.length + 1);
    return true;
}

static bool store(char *place, size_t size, uint64_t value)
{
    if (size == sizeof(uint8_t))
        *(uint8_t *)place = (uint8_t)value;
    else if (size == sizeof(uint16_t))
        memcpy(place, &(uint16_t){(uint16_t)value}, sizeof(uint16_t));
    else if (size == sizeof(uint32_t))
        memcpy(place, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
    else
        memcpy(place, &value, sizeof value);
    return size == sizeof value || !(value >> 8 * size);
}

static bool read_value(struct event_parser *parser, const struct json_member *member,
                       uint64_t *value)
{
    const struct field *field = &fields[member->key];
    bool is_string = member->type == JSON_STRING;
    switch (field->form) {
    case FORM_HEX:
        return is_string && read_hex(member, value);
    case FORM_WORD:
        return is_string && read_word(member, field, value);
    case FORM_TIME:
        return is_string && read_time(parser, member, value);
    case FORM_FLAG:
        *value = member->type == JSON_TRUE;
        return *value || member->type == JSON_FALSE;
    default:
        return read_number(member, field->form, value);
    }
}

static bool read_member(struct event_parser *parser, const struct json_member *member,
                        struct event *event)
{
    const struct field *field = &fields[member->key];
    unsigned job = 0;
    if (member->parent == FIELD_JOB) {
        if (member->key == FIELD_JOB)
            return ++event->attempt.job_count <= JOB_LAYERS_MAX;
        if (!event->attempt.job_count)
            return false;
        job = event->attempt.job_count - 1U;
    }
    if (field->form == FORM_GROUP)
        return member->type == JSON_OBJECT || member->type == JSON_ARRAY;
    if (field->form == FORM_TEXT)
        return add_text(event, field->size + job, field->offset, member);
    uint64_t value = 0;
    return read_value(parser, member, &value) &&
           store((char *)event + field->offset + job * sizeof(uint32_t), field->size, value);
}

static const struct json_member *find(const struct json_members *members, enum field_name name)
{
    for (size_t index = 0; index < members->count; index++)
        if (members->at[index].key == (int)name && members->at[index].parent == JSON_TOP)
            return &members->at[index];
    return NULL;
}

static enum line bad_field(struct event_parser *parser, int field)
{
    parser->bad_field = fields[field].key;
    return LINE_BAD_FIELD;
}

static enum line read_members(struct event_parser *parser, const struct json_members *members,
                              struct event *event)
{
    uint64_t missing = required_fields[event->type];
    for (size_t index = 0; index < members->count; index++) {
        const struct json_member *member = &members->at[index];
        const struct field *field = &fields[member->key];
        bool in_place = member->parent == (field->parent ? field->parent : JSON_TOP) ||
                        (member->key == FIELD_JOB && member->parent == FIELD_JOB);
        if (!in_place || !(field->events >> event->type & 1) || member->key == FIELD_EVENT)
            continue;
        if (!read_member(parser, member, event))
            return bad_field(parser, member->key);
        missing &= ~BIT(member->key);
    }
    if (missing)
        return bad_field(parser, __builtin_ctzll(missing));
    if (event->type == EVENT_ATTEMPT) {
        event->kind = event->text_at[TEXT_METHOD] ? KIND_REQUEST : KIND_CONNECT;
        event->attempt.count += !event->attempt.count;
    }
    return LINE_RECORD;
}

enum line event_parse(struct event_parser *parser, const char *line, size_t length,
                      struct event *event)
{
    const struct json_members *members = json_read(parser->json, line, length);
    if (!members)
        return length && line[0] == '{' ? LINE_TORN : LINE_FOREIGN;
    const struct json_member *version = find(members, FIELD_VERSION);
    const struct json_member *type = find(members, FIELD_EVENT);
    if (!version || !type)
        return LINE_FOREIGN;
    if (!read_number(version, FORM_NUMBER, &parser->version) || !parser->version)
        return bad_field(parser, FIELD_VERSION);
    if (parser->version > FORMAT_VERSION)
        return LINE_NEWER;

    /* The empty text at 0 stands for every text that is absent. */
    memset(event, 0, offsetof(struct event, texts) + 1);
    event->size = offsetof(struct event, texts) + 1;
    if (!read_member(parser, type, event))
        return bad_field(parser, FIELD_EVENT);
    return read_members(parser, members, event);
}

void event_parser_open(struct event_parser *parser)
{
    const char *keys[FIELD_COUNT];
    for (size_t field = 0; field < FIELD_COUNT; field++)
        keys[field] = fields[field].key;
    *parser = (struct event_parser){.json = json_reader_new(keys, FIELD_COUNT)};
}

void event_parser_close(struct event_parser *parser)
{
    json_reader_free(parser->json);
}
