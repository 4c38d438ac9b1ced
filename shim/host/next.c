#include "next.h"

#include <dlfcn.h>
#include <errno.h>

#define NEXT_NAME(name) #name,
#define NEXT_ONE(name) +1

static const char names[NEXT_COUNT][16] = {NEXT_AT_LOAD(NEXT_NAME) NEXT_LATER(NEXT_NAME)};

void *_Atomic next_functions[NEXT_COUNT];

static void resolve(size_t count)
{
    int saved = errno;
    for (size_t i = 0; i < count; i++)
        if (!LOAD(next_functions[i]))
            STORE(next_functions[i], dlsym(RTLD_NEXT, names[i]));
    errno = saved;
}

COLD void *next_resolve(enum next function)
{
    resolve(NEXT_COUNT);
    return LOAD(next_functions[function]);
}

__attribute__((constructor)) static void on_load(void)
{
    resolve(0 NEXT_AT_LOAD(NEXT_ONE));
}
