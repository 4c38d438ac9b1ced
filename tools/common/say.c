#include "say.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

struct phrase say(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

void say_more(struct phrase *phrase, const char *format, ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

bool say_problem(struct text *problem, const char *format, ...)
{
    char *end = problem->bytes + problem->length;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, problem->capacity - problem->length, format, arguments);
    va_end(arguments);
    problem->length += strlen(end);
    return false;
}

struct phrase printable(const char *text)
{
    static locale_t utf8;
    struct phrase phrase;
    struct text copy = text_of(&phrase);
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);

    locale_t before = uselocale(utf8);
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t letter;
        size_t size = mbrtowc(&letter, text, (size_t)(end - text), &(mbstate_t){0});
        if (size > (size_t)(end - text) || !iswprint((wint_t)letter))
            text_add_foreign(&copy, text++, 1);
        else
            while (size--)
                text_add_char(&copy, *text++);
    }
    uselocale(before);
    return phrase;
}
