#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

__attribute__((format(printf, 1, 0))) static void print_error(const char *format, va_list values)
{
    char message[PROBLEM_SIZE];
    vsnprintf(message, sizeof message, format, values);
    fprintf(stderr, "retrycap: %s\n", printable(message).text);
}

void command_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_error(format, values);
    va_end(values);
}

int command_usage_error(const struct invocation *invocation, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_error(format, values);
    va_end(values);
    fprintf(stderr, "Try 'retrycap %s --help'.\n", invocation->command->name);
    return EXIT_USAGE;
}

struct settings *command_read_settings(struct config_input input, struct provenance *provenance)
{
    static struct settings settings;
    char bytes[4 * PROBLEM_SIZE];
    struct text problems = text_in(bytes, sizeof bytes);
    memset(&settings, 0, sizeof settings);
    if (config_read(&settings, &input, provenance, &problems))
        return &settings;
    for (char *rest = bytes; rest;)
        command_error("%s", strsep(&rest, "\n"));
    return NULL;
}

struct settings *command_settings(const struct invocation *invocation,
                                  struct provenance *provenance)
{
    struct config_input input = {
        .environment = environ, .path = invocation->config_path, .flags = invocation->flags};
    return command_read_settings(input, provenance);
}
