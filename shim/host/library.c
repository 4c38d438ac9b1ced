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
    int saved = errno;
    for (struct library *each = atomic_exchange(&unpinned, NULL); each;
         each = each->next_unpinned) {
        struct object object = object_at((const void *)each->start);
        if (object.start == each->start)
            binding_pin(&object);
        else /* it was first called by a destructor, on its way out */
            each->size = 0;
    }
    errno = saved;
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
        if (other->start == library->start && other->size) {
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

/* An entry's words may come from different writers, or from before a dlopen(). */
static uintptr_t check_of(uintptr_t start, uintptr_t size, const struct library *library,
                          uintptr_t load)
{
    return ((start + (size << 32)) ^ (uintptr_t)library) + load;
}

APART struct library *library_for_caller(struct family *family, const void *caller)
{
    struct library *library = library_known_at(family, caller);
    if (library)
        return library;
    uintptr_t load = LOAD(loads);
    for (struct caller_cache *each = family->callers;
         each < family->callers + COUNT_OF(family->callers); each++) {
        uintptr_t start = LOAD(each->start);
        uintptr_t size = LOAD(each->size);
        if ((uintptr_t)caller - start >= size)
            continue;
        library = atomic_load(&each->library);
        if (LOAD(each->check) == check_of(start, size, library, load))
            return library;
    }

    library = find_for_caller(family, caller);
    /* Code that was made at run time is in no object. */
    struct object object = object_at(caller);
    uintptr_t start = object.end ? object.start : (uintptr_t)caller;
    uintptr_t size = object.end ? object.end - object.start : 1;
    struct caller_cache *entry =
        &family->callers[ADD(family->callers_seen, 1) % COUNT_OF(family->callers)];
    STORE(entry->start, start);
    STORE(entry->size, library ? size : 0);
    atomic_store(&entry->library, library);
    STORE(entry->check, check_of(start, size, library, load));
    return library;
}

void library_forget_callers(void)
{
    ADD(loads, 1);
}
