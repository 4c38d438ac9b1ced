/* Writes a value as a file would give it. Only the command links this. */
#include "keys.h"

static void add_word(struct text *text, const char *words, uint32_t place)
{
    for (; *words; words++) {
        if (*words == ' ')
            place--;
        else if (place == 0)
            text_add_char(text, *words);
    }
}

/* Exactly, in the largest unit that it is a whole number of. */
static void add_duration(struct text *text, uint64_t ns)
{
    static const struct {
        uint64_t ns;
        const char *name;
    } units[] = {{HOUR_NS, "h"}, {MINUTE_NS, "m"}, {SECOND_NS, "s"}, {MS_NS, "ms"}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && ns % units[i].ns)
        i++;
    text_add_thousandths(text, ns / (units[i].ns / 1000));
    text_add(text, ns ? units[i].name : "");
}

static void add_statuses(struct text *text, const struct status_set *set)
{
    const char *separator = "";
    for (unsigned status = STATUS_LEAST; status <= STATUS_MOST; status++) {
        if (!status_set_has(set, status))
            continue;
        bool continues = status_set_has(set, status - 1);
        if (continues && status_set_has(set, status + 1))
            continue;
        text_add(text, continues ? "-" : separator);
        text_add_number(text, status);
        separator = ",";
    }
}

static void add_amount(struct text *text, const struct key_row *row, uint64_t amount)
{
    if (row->words[0] && amount == row->worded)
        return;
    if (row->type == TYPE_DURATION)
        add_duration(text, amount);
    else
        text_add_thousandths(text, row->type == TYPE_RATIO ? amount : amount * 1000);
}

static void add_backoff(struct text *text, const struct backoff *backoff)
{
    if (!backoff->base_ns)
        return;
    add_duration(text, backoff->base_ns);
    text_add(text, "..");
    add_duration(text, backoff->cap_ns);
}

void config_add_value(struct text *text, enum key key, const struct settings *settings,
                      const struct policy *policy)
{
    const struct key_row *row = &key_rows[key];
    const void *field = key_field(key, settings, policy);
    size_t length = text->length;
    uint32_t word = 0;
    switch (row->type) {
    case TYPE_CHOICE:
        word = *(const uint32_t *)field;
        break;
    case TYPE_NUMBER:
    case TYPE_RATIO:
        add_amount(text, row, *(const uint32_t *)field);
        break;
    case TYPE_DURATION:
        add_amount(text, row, *(const uint64_t *)field);
        break;
    case TYPE_BACKOFF:
        add_backoff(text, field);
        break;
    case TYPE_STATUSES:
        add_statuses(text, field);
        break;
    case TYPE_LOG:
        text_add(text, settings->log_path);
        word = settings->log == LOG_OFF;
        break;
    case TYPE_NAME:
    case TYPE_FOLDER:
        text_add(text, field);
        break;
    default:
        break;
    }
    /* A value with no text of its own has a word. */
    if (text->length == length)
        add_word(text, row->words, word);
}
