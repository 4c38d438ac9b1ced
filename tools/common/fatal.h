/* Output that is missing part of its input would mislead, so trouble ends the command. */
#ifndef RETRYCAP_COMMON_FATAL_H
#define RETRYCAP_COMMON_FATAL_H

#include <err.h>
#include <stdlib.h>

enum { EXIT_TROUBLE = 2 };

/* Passes on what an allocator returned, unless that is NULL. */
static inline void *allocated(void *memory)
{
    if (!memory)
        errx(EXIT_TROUBLE, "out of memory");
    return memory;
}

#endif
