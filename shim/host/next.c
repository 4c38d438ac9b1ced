/* All are found at load. On first use would be too late for hooks that run in signal handlers and
 * error paths, and that many dlsym() calls would add 15% to the start of every program. */
#include "next.h"

#include "objects.h"

#include <errno.h>
#include <unistd.h>

#define NEXT_NAME(name) symbol_name(#name),

void *_Atomic next_functions[NEXT_COUNT];

struct search {
    bool past_shim;
    size_t missing;
    struct symbol_name names[NEXT_COUNT];
    void *found[NEXT_COUNT];
};

FLAT static bool search_object(const struct object *object, void *context)
{
    struct search *search = context;
    for (size_t i = 0; i < NEXT_COUNT && search->past_shim; i++)
        if (!search->found[i] && (search->found[i] = object_function(object, search->names[i])))
            search->missing--;
    search->past_shim |= object->is_shim;
    return !search->missing;
}

APART void *next_resolve(enum next function)
{
    int saved = errno;
    struct search search = {.missing = NEXT_COUNT, .names = {NEXT_FUNCTIONS(NEXT_NAME)}};
    objects_visit(search_object, &search);
    for (size_t i = 0; i < NEXT_COUNT; i++) {
        bool plain = search.found[i] && search.found[i] != ASK_THE_LOADER;
        STORE(next_functions[i], plain ? search.found[i] : dlsym(RTLD_NEXT, search.names[i].text));
    }
    errno = saved;
    return LOAD(next_functions[function]);
}

COLD void next_cancellation_point(void)
{
    int saved = errno;
    NEXT(write)(-1, "", 0);
    errno = saved;
}

__attribute__((constructor)) static void on_load(void)
{
    next_function(NEXT_read);
}
