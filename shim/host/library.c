#include "library.h"

#include "next.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static _Atomic uintptr_t loads = 1;

/* A loaded object: the one at `address`, or without one, the one with `skip` others before it. */
struct object {
    const void *address;
    size_t skip;
    const char *name;
    uintptr_t start, end;
};

static int match_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct object *object = context;
    uintptr_t start = UINTPTR_MAX;
    uintptr_t end = 0;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD) {
            start = min_u64(start, info->dlpi_addr + part->p_vaddr);
            end = max_u64(end, info->dlpi_addr + part->p_vaddr + part->p_memsz);
        }
    }
    uintptr_t address = (uintptr_t)object->address;
    if (address ? address < start || address >= end : object->skip-- > 0)
        return 0;
    *object = (struct object){.name = info->dlpi_name, .start = start, .end = end};
    return 1;
}

static struct object object_at(const void *address)
{
    struct object object = {.address = address};
    if (address)
        dl_iterate_phdr(match_object, &object);
    return object;
}

static bool object_holds(struct object object, const void *address)
{
    return (uintptr_t)address >= object.start && (uintptr_t)address < object.end;
}

static void *open_object(struct object object)
{
    return object.name && *object.name ? NEXT(dlopen)(object.name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* A symbol of the object, or of one that it depends on; never one of the shim's hooks. */
static void *symbol_from(struct object object, const char *name)
{
    void *handle = open_object(object);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (handle)
        LATE(dlclose)(handle);
    return object_holds(object_at(&loads), symbol) ? NULL : symbol;
}

static const char *after(const char *name)
{
    return name + strlen(name) + 1;
}

/* A definition that comes after the shim's, and is not a member's, is another preload's. */
static void *function_of(const struct family *family, void *handle, const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    struct object holder = object_at(next);
    bool preload = next && !object_holds(holder, symbol_from(holder, family->marker));
    return preload || !handle ? next : dlsym(handle, name);
}

static struct library *add_library(struct family *family, const void *inside)
{
    struct library *library = inside ? library_known_at(family, inside) : NULL;
    struct object object = object_at(inside);
    if (library || !object.end)
        return library;
    size_t count = 0;
    for (const char *name = family->names; *name; name = after(name))
        count++;
    library = malloc(sizeof *library + count * sizeof(void *));
    if (!library)
        return NULL;
    *library = (struct library){
        .start = object.start, .size = object.end - object.start, .complete = true};

    void *handle = open_object(object);
    const char *name = family->names;
    for (size_t i = 0; i < count; i++, name = after(name)) {
        library->functions[i] = function_of(family, handle, name);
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
    return library;
}

static const char *version_of(const struct family *family, const void *marker)
{
    void *handle = open_object(object_at(marker));
    const char *version = family->versions;
#ifdef __GLIBC__
    while (handle && *version && !LATE(dlvsym)(handle, family->marker, version))
        version = after(version);
#endif
    if (handle)
        LATE(dlclose)(handle);
    return handle && *version ? version : NULL;
}

/* As the loader binds: to the first in the global scope, unless that has another symbol version
 * than the caller's own dependency. After a tail call the caller may have neither. */
static void *bound_symbol(const struct family *family, const void *caller, const char *name)
{
    void *global = dlsym(RTLD_NEXT, name);
    void *own = symbol_from(object_at(caller), name);
    if (global && own && global != own) {
        const char *needed = version_of(family, own);
        const char *offered = version_of(family, global);
        return needed && offered && needed != offered ? own : global;
    }
    void *found = global ? global : own;
    for (size_t index = 0; !found; index++) {
        struct object object = {.skip = index};
        if (!dl_iterate_phdr(match_object, &object))
            break;
        found = symbol_from(object, name);
    }
    return found;
}

static struct library *leave_no_trace(struct library *library, int saved_errno)
{
    LATE(dlerror)();
    errno = saved_errno;
    return library;
}

COLD struct library *library_at(struct family *family, const void *address)
{
    int saved = errno;
    struct object object = object_at(address);
    if (!object.end)
        return NULL;
    bool member = object_holds(object, symbol_from(object, family->marker));
    return leave_no_trace(member ? add_library(family, address) : NULL, saved);
}

COLD static struct library *find_for_caller(struct family *family, const void *caller)
{
    int saved = errno;
    void *symbol = bound_symbol(family, caller, family->marker);
    /* A stand-in, such as a test's mock, has only some of the functions. */
    for (const char *name = family->names; !symbol && *name; name = after(name))
        symbol = bound_symbol(family, caller, name);
    return leave_no_trace(add_library(family, symbol), saved);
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
