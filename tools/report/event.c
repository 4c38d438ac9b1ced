/* Turns a line's JSON members into an event, by the table in fields.c. */
#include "event.h"

#include "fields.h"
#include "json_reader.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>

enum { FORMAT_VERSION = 1, PLAIN_DIGITS_MAX = 12 /* below FIGURE_MAX */ };

/* No real figure comes near this, and sums of such figures do not overflow. */
#define FIGURE_MAX 1e12
#define BIT(field) (UINT64_C(1) << (field))

static const uint64_t required_fields[EVENT_TYPE_COUNT] = {
    [EVENT_ATTEMPT] = BIT(FIELD_TIME) | BIT(FIELD_RUN) | BIT(FIELD_CALL) | BIT(FIELD_DEPTH) |
                      BIT(FIELD_DECISION) | BIT(FIELD_HOST),
    [EVENT_SUMMARY] = BIT(FIELD_TIME) | BIT(FIELD_RUN) | BIT(FIELD_HOST),
    [EVENT_EXIT] = BIT(FIELD_TIME) | BIT(FIELD_RUN) | BIT(FIELD_STATUS),
};

/* The parser has checked the number's form, and the line goes on after it, so strtod() stops. */
COLD static bool read_any_number(const char *text, enum form form, uint64_t *value)
{
    double number = strtod(text, NULL);
    if (!(fabs(number) <= FIGURE_MAX) || (number < 0 && form != FORM_SIGNED))
        return false;
    int64_t whole = (int64_t)number;
    *value = (uint64_t)(form == FORM_MILLISECONDS ? (int64_t)(number * 1e3 + 0.5) * 1000 : whole);
    return form == FORM_MILLISECONDS || (double)whole == number;
}

/* Whole numbers and thousandths of a millisecond are too many to leave to strtod(). */
static bool read_number(const struct json_member *member, enum form form, uint64_t *value)
{
    const char *letter = member->text;
    const char *end = letter + member->length;
    uint64_t number = 0;
    if (member->type != JSON_NUMBER)
        return false;
    while (is_digit(*letter))
        number = number * 10 + (uint64_t)(*letter++ - '0');
    if (form == FORM_MILLISECONDS) {
        number *= MS_NS;
        if (*letter == '.')
            for (uint64_t unit_ns = MS_NS / 10; is_digit(*++letter) && unit_ns >= 1000;
                 unit_ns /= 10)
                number += unit_ns * (uint64_t)(*letter - '0');
    }
    *value = number;
    return (letter == end && member->length <= PLAIN_DIGITS_MAX) ||
           read_any_number(member->text, form, value);
}

static bool read_hex(const struct json_member *member, uint64_t *value)
{
    /* One more than each digit's value, so that any other byte is 0. */
    static const uint8_t digits[UINT8_MAX + 1] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
    };
    uint64_t number = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < member->length; at++) {
        uint64_t digit = digits[(uint8_t)member->text[at]];
        if (!digit)
            return false;
        number = number * 16 + digit - 1;
    }
    *value = number;
    return member->length && member->length <= 16;
}

static bool read_word(const struct json_member *member, const struct field *field, uint64_t *value)
{
    size_t length = member->length;
    for (size_t index = 0; length && index < field->word_count; index++) {
        const char *word = field->words[index];
        if (word[0] == member->text[0] && strlen(word) == length &&
            !memcmp(word, member->text, length)) {
            *value = index;
            return true;
        }
    }
    /* An error's type is a status, or a name that only people read. */
    *value = ERROR_STATUS;
    return field->words == error_words;
}

static size_t printable_length(const char *text, size_t limit)
{
    size_t length = 0;
    while (length < limit && text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

static bool add_text(struct event *event, unsigned which, size_t length_max,
                     const struct json_member *member)
{
    size_t at = event->size - offsetof(struct event, texts);
    if (member->type != JSON_STRING || event->text_at[which] || at + length_max >= EVENT_TEXTS_SIZE)
        return false;
    struct text text = {event->texts + at,
                        printable_length(member->text, min_u64(member->length, length_max)),
                        length_max + 1};
    memcpy(text.bytes, member->text, text.length);
    text.bytes[text.length] = '\0';
    if (text.length < member->length)
        text_add_foreign(&text, member->text + text.length, member->length - text.length);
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
        return is_string && timestamp_read(&parser->minute, member->text, member->length, value);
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
    unsigned type_bit = 1U << event->type;
    uint64_t missing = required_fields[event->type];
    for (size_t index = 0; index < members->count; index++) {
        const struct json_member *member = &members->at[index];
        const struct field *field = &fields[member->key];
        bool in_place = member->parent == (field->parent ? field->parent : JSON_TOP) ||
                        (member->key == FIELD_JOB && member->parent == FIELD_JOB);
        if (!in_place || !(field->events & type_bit))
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

FLAT enum line event_parse(struct event_parser *parser, const char *line, size_t length,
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
