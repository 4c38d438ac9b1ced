#include "command.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

const char *printable(const char *text)
{
    static char copies[8][2 * PROBLEM_SIZE];
    static unsigned next;
    static locale_t utf8;
    struct text copy = text_in(copies[next++ % COUNT_OF(copies)], sizeof copies[0]);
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
    return copy.bytes;
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list values)
{
    char message[PROBLEM_SIZE];
    vsnprintf(message, sizeof message, format, values);
    fprintf(stderr, "retrycap: %s\n", printable(message));
}

void command_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
}

int command_usage_error(const struct invocation *invocation, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
    fprintf(stderr, "Try 'retrycap %s --help'.\n", invocation->command->name);
    return EXIT_USAGE;
}

struct settings *command_settings(const struct invocation *invocation,
                                  struct provenance *provenance)
{
    static struct settings settings;
    char bytes[4 * PROBLEM_SIZE];
    struct text problems = text_in(bytes, sizeof bytes);
    if (invocation->config_path && !*invocation->config_path) {
        command_usage_error(invocation, "--config needs a value");
        return NULL;
    }
    struct config_input input = {
        .environment = environ, .path = invocation->config_path, .flags = invocation->flags};
    memset(&settings, 0, sizeof settings);
    if (config_read(&settings, &input, provenance, &problems))
        return &settings;
    for (char *rest = bytes; rest;)
        command_error("%s", strsep(&rest, "\n"));
    return NULL;
}
