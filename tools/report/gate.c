#include "gate.h"

#include "../command.h"

#include <math.h>
#include <stdlib.h>

static const char *const measure_words[MEASURE_COUNT] = {"amplification", "retries-per-run"};

static bool is_word(const char *text, size_t length, const char *word)
{
    if (length != strlen(word))
        return false;
    for (size_t at = 0; at < length; at++)
        if ((text[at] == '_' ? '-' : lower_case(text[at])) != word[at])
            return false;
    return true;
}

bool gate_parse(struct gate *gate, const char *text)
{
    *gate = (struct gate){{INFINITY, INFINITY}};
    while (text) {
        text += strspn(text, " ");
        size_t length = strcspn(text, "=");
        size_t measure = 0;
        while (measure < MEASURE_COUNT && !is_word(text, length, measure_words[measure]))
            measure++;
        if (measure == MEASURE_COUNT || !text[length] || !is_digit(text[length + 1]))
            return false;
        char *end;
        gate->limits[measure] = strtod(text + length + 1, &end);
        if (*end && *end != ',')
            return false;
        text = *end ? end + 1 : NULL;
    }
    return true;
}

bool gate_passes(const struct gate *gate, const struct report *report)
{
    const double values[MEASURE_COUNT] = {
        [MEASURE_AMPLIFICATION] = amplification(&report->totals, report->totals.retries_sent),
        [MEASURE_RETRIES_PER_RUN] = (double)report->runs.most_retries,
    };
    bool passes = true;
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++) {
        if (values[measure] <= gate->limits[measure])
            continue;
        command_error("%s is %.7g, above the limit of %.7g", measure_words[measure],
                      values[measure], gate->limits[measure]);
        passes = false;
    }
    return passes;
}
