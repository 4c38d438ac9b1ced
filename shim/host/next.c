#include "next.h"

#include <errno.h>

#define NEXT_NAME(name) #name,

static const char names[NEXT_COUNT][12] = {NEXT_AT_LOAD(NEXT_NAME) NEXT_TOGETHER(NEXT_NAME)
                                               NEXT_SINGLY(NEXT_NAME)};

void *_Atomic next_functions[NEXT_COUNT];

static void resolve(enum next from, enum next to)
{
    int saved = errno;
    for (enum next function = from; function < to; function++)
        if (!LOAD(next_functions[function]))
            STORE(next_functions[function], dlsym(RTLD_NEXT, names[function]));
    errno = saved;
}

COLD void *next_resolve(enum next function)
{
    if (function == NEXT_dlopen)
        resolve(0, NEXT_COUNT);
    else if (function >= NEXT__exit)
        resolve(function, function + 1);
    else
        resolve(0, NEXT__exit);
    return LOAD(next_functions[function]);
}

__attribute__((constructor)) static void on_load(void)
{
    resolve(0, NEXT_listen);
}
