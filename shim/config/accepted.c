/* Says which values a key accepts, in errors, help and the reference page alike. */
#include "keys.h"

static void add_choices(struct text *text, const char *words)
{
    for (; *words; words++) {
        if (*words != ' ')
            text_add_char(text, *words);
        else
            text_add(text, *span_find(span_of(words + 1), " ") ? ", " : " or ");
    }
}

void config_add_accepted(struct text *text, enum key key)
{
    static const char phrases[][72] = {
        [TYPE_NUMBER] = "a whole number from ",
        [TYPE_RATIO] = "a number from 0 to 1 with up to 3 decimals, such as 0.1 or 10%",
        [TYPE_DURATION] = "a duration in ms, s, m or h from ",
        [TYPE_BACKOFF] = "two durations, the shorter first, such as 100ms..10s",
        [TYPE_STATUSES] = "statuses and ranges from 400 to 599, such as 429,500-599",
        [TYPE_LOG] = "a path of up to 1023 bytes",
        [TYPE_NAME] = "up to 63 letters, digits, '_' and, after the first, '.' or '-'",
        [TYPE_FOLDER] = "a path of up to 1023 bytes",
    };
    _Static_assert(FILE_PATH_SIZE == 1024 && NAME_SIZE == 64, "the phrases give these limits");
    const struct key_row *row = &key_rows[key];
    text_add(text, phrases[row->type]);
    if (row->type == TYPE_NUMBER) {
        text_add_digits(text, row->least, 10, 1);
        text_add(text, " to ");
        text_add_digits(text, row->most, 10, 1);
    } else if (row->type == TYPE_DURATION) {
        text_add(text, row->least ? "1ms to " : "0 to ");
        text_add_digits(text, row->most / HOUR_NS, 10, 1);
        text_add_char(text, 'h');
    }
    if (phrases[row->type][0] && row->words[0])
        text_add(text, row->type == TYPE_LOG ? ", " : ", or ");
    add_choices(text, row->words);
}

void value_complain(struct text *text, enum key key, enum source source, struct span value,
                    const char *cause)
{
    config_add_name(text, key, source);
    text_add(text, ": ");
    text_add_quoted(text, value);
    text_add_char(text, ' ');
    text_add(text, *cause ? cause : "is not valid");
    text_add(text, "; use ");
    config_add_accepted(text, key);
}
