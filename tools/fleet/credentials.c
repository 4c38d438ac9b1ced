#include "credentials.h"

#include "../common/prefix.h"
#include "../common/say.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BOM "\xEF\xBB\xBF"

static bool take_variable(const char *name, char *secret, struct text *problem)
{
    char *value = getenv(name);
    size_t length = value ? strlen(value) : 0;
    if (length > CREDENTIALS_MAX)
        return say_problem(problem, "%s: it is over 4096 bytes", name);
    snprintf(secret, CREDENTIALS_MAX + 1, "%s", value ? value : "");
    if (value)
        memset(value, 0, length);
    return true;
}

bool credentials_from_environment(struct credentials *credentials, struct text *problem)
{
    return take_variable(USER_VARIABLE, credentials->user, problem) &&
           take_variable(PASSWORD_VARIABLE, credentials->password, problem);
}

static char *trim(char *line)
{
    line += strspn(line, " \t");
    for (char *end = line + strlen(line); end > line && strchr(" \t", end[-1]);)
        *--end = '\0';
    return line;
}

/* NULL, or what is wrong. */
static const char *parse(char *rest, struct credentials *credentials)
{
    const char *lines[2];
    size_t count = 0;
    if (after_prefix(rest, BOM))
        rest += strlen(BOM);
    while (rest) {
        const char *line = trim(strsep(&rest, "\r\n"));
        if (!*line)
            continue;
        if (count == COUNT_OF(lines))
            return "it has more than two lines; expected a password, or a user and a password";
        lines[count++] = line;
    }
    if (!count)
        return "it is empty; expected a password, or a user and a password on a line each";
    if (count == 2)
        snprintf(credentials->user, sizeof credentials->user, "%s", lines[0]);
    snprintf(credentials->password, sizeof credentials->password, "%s", lines[count - 1]);
    return NULL;
}

bool credentials_from_file(struct credentials *credentials, const char *path, struct text *problem)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return say_problem(problem, "%s: %s", path, strerror(errno));
    char bytes[CREDENTIALS_MAX + 1];
    size_t length = fread(bytes, 1, sizeof bytes, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error || length > CREDENTIALS_MAX)
        return say_problem(problem, "%s: %s", path,
                           error ? strerror(error) : "it is over 4096 bytes");
    bytes[length] = '\0';
    const char *flaw = strlen(bytes) < length ? "it is not UTF-8 text" : parse(bytes, credentials);
    return !flaw || say_problem(problem, "%s: %s", path, flaw);
}
