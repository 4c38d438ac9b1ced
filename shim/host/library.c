#include "library.h"

#include "binding.h"

#include <errno.h>
#include <stdlib.h>

static _Atomic uintptr_t loads = 1;
static struct library *_Atomic unpinned;

static void queue_for_pinning(struct library *library)
{
    library->next_unpinned = atomic_load(&unpinned);
    while (!CAS(unpinned, &library->next_unpinned, library))
        continue;
}

void library_pin_all(void)
{
    for (struct library *each = atomic_exchange(&unpinned, NULL); each;
         each = each->next_unpinned) {
        struct object object = object_at((const void *)each->start);
        binding_pin(&object);
    }
}

static struct library *add_library(struct family *family, const void *inside)
{
    struct library *library = inside ? library_known_at(family, inside) : NULL;
    struct object object = object_at(inside);
    if (library || !object.end)
        return library;
    size_t count = 0;
    for (const char *name = family->names; *name; name = name_after(name))
        count++;
    library = malloc(sizeof *library + count * sizeof(void *));
    if (!library)
        return NULL;
    *library = (struct library){
        .start = object.start, .size = object.end - object.start, .complete = true};

    const char *name = family->names;
    for (size_t i = 0; i < count; i++, name = name_after(name)) {
        library->functions[i] = binding_in_member(family, &object, name);
        library->complete &= i >= family->required || library->functions[i];
    }

    struct library *_Atomic *link = &family->libraries;
    for (struct library *other = NULL; !CAS(*link, &other, library); other = NULL) {
        if (other->start == library->start) {
            free(library);
            return other;
        }
        link = &other->next;
    }
    queue_for_pinning(library);
    return library;
}

COLD struct library *library_at(struct family *family, const void *address)
{
    int saved = errno;
    struct object object = object_at(address);
    bool member = object_function(&object, symbol_name(family->marker));
    struct library *library = member ? add_library(family, address) : NULL;
    errno = saved;
    return library;
}

COLD static struct library *find_for_caller(struct family *family, const void *caller)
{
    int saved = errno;
    void *symbol = binding_of_caller(family, caller, family->marker);
    /* A stand-in, such as a test's mock, has only some of the functions. */
    for (const char *name = family->names; !symbol && *name; name = name_after(name))
        symbol = binding_of_caller(family, caller, name);
    struct library *library = add_library(family, symbol);
    errno = saved;
    return library;
}

/* An entry's three words may come from different writers; `check` shows whether they agree. */
APART struct library *library_for_caller(struct family *family, const void *caller)
{
    struct library *library = library_known_at(family, caller);
    if (library)
        return library;
    uintptr_t address = (uintptr_t)caller;
    uintptr_t load = LOAD(loads);
    struct caller_cache *cached = &family->callers[address % (COUNT_OF(family->callers) - 1)];
    library = atomic_load(&cached->library);
    if (LOAD(cached->address) == address &&
        LOAD(cached->check) == (address ^ (uintptr_t)library) + load)
        return library;
    library = find_for_caller(family, caller);
    if (library) {
        STORE(cached->address, address);
        atomic_store(&cached->library, library);
        STORE(cached->check, (address ^ (uintptr_t)library) + load);
    }
    return library;
}

void library_forget_callers(void)
{
    ADD(loads, 1);
}
