/* The one string test that libc lacks. */
#ifndef RETRYCAP_COMMON_PREFIX_H
#define RETRYCAP_COMMON_PREFIX_H

#include <string.h>

/* The rest of `text`, or NULL if it does not start with `prefix`. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

#endif
