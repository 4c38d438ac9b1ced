/* What the tests of settings share. */
#ifndef RETRYCAP_TESTS_CONFIG_SUPPORT_H
#define RETRYCAP_TESTS_CONFIG_SUPPORT_H

#include "config.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define VARIABLES(...) ((char *const[]){__VA_ARGS__, NULL})

static struct settings settings;
static struct provenance provenance;
static char problems[8192];

static inline bool read_input(struct config_input input)
{
    struct text text = text_in(problems, sizeof problems);
    memset(&settings, 0, sizeof settings);
    memset(&provenance, 0, sizeof provenance);
    bool valid = config_read(&settings, &input, &provenance, &text);
    assert_int_equal(valid, text.length == 0);
    return valid;
}

static inline void read_valid(const char *snippet, char *const *environment)
{
    if (!read_input((struct config_input){.snippet = snippet, .environment = environment}))
        fail_msg("%s\nwas refused: %s", snippet, problems);
}

static inline void assert_problem(const char *part)
{
    if (!strstr(problems, part))
        fail_msg("expected '%s' in '%s'", part, problems);
}

static inline void assert_refused(const char *snippet, const char *part)
{
    if (read_input((struct config_input){.snippet = snippet}))
        fail_msg("was accepted: %s", snippet);
    assert_problem(part);
}

static inline const char *value_of(enum key key)
{
    static char bytes[2 * FILE_PATH_SIZE];
    struct text text = text_in(bytes, sizeof bytes);
    config_add_value(&text, key, &settings, &settings.general);
    return bytes;
}

#endif
