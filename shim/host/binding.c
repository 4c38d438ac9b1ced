#include "binding.h"

#include "next.h"

struct census {
    struct symbol_name name;
    size_t count;
    void *last;
};

static bool count_definition(const struct object *object, void *context)
{
    struct census *census = context;
    void *function = object_function(object, census->name);
    census->count += function != NULL;
    census->last = function ? function : census->last;
    return false;
}

static struct census census_of(const char *name)
{
    struct census census = {.name = symbol_name(name)};
    objects_visit(count_definition, &census);
    return census;
}

static bool is_certain(struct census census)
{
    return census.count <= 1 && census.last != ASK_THE_LOADER;
}

static void *open_object(const struct object *object)
{
    return object->name && *object->name ? NEXT(dlopen)(object->name, RTLD_LAZY | RTLD_NOLOAD)
                                         : NULL;
}

void binding_pin(const struct object *object)
{
    open_object(object);
}

/* A symbol of the object, or of one that it depends on; never one of the shim's hooks. */
static void *symbol_from(const struct object *object, const char *name)
{
    void *handle = open_object(object);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (handle)
        NEXT(dlclose)(handle);
    LATE(dlerror)();
    return object_at(symbol).is_shim ? NULL : symbol;
}

static const char *version_of(const struct family *family, const void *symbol)
{
    struct object object = object_at(symbol);
    void *handle = open_object(&object);
    const char *version = family->versions;
#ifdef __GLIBC__
    while (handle && *version && !LATE(dlvsym)(handle, family->marker, version))
        version = name_after(version);
#endif
    if (handle)
        NEXT(dlclose)(handle);
    LATE(dlerror)();
    return handle && *version ? version : NULL;
}

/* The loader binds to the first in the global scope, unless that has another symbol version than
 * the caller's own dependency. After a tail call the caller may have neither. */
void *binding_of_caller(const struct family *family, const void *caller, const char *name)
{
    struct census census = census_of(name);
    if (is_certain(census))
        return census.last;
    struct object calling = object_at(caller);
    void *global = dlsym(RTLD_NEXT, name);
    void *own = symbol_from(&calling, name);
    if (global && own && global != own) {
        const char *needed = version_of(family, own);
        const char *offered = version_of(family, global);
        return needed && offered && needed != offered ? own : global;
    }
    return global ? global : own ? own : census.last;
}

struct preload_search {
    struct symbol_name name, marker, libc;
    bool past_shim;
    void *found;
};

/* Preloads come after the shim, and before libc and any member. */
static bool search_preloads(const struct object *object, void *context)
{
    struct preload_search *search = context;
    if (!search->past_shim) {
        search->past_shim = object->is_shim;
        return false;
    }
    if (object_function(object, search->marker) || object_function(object, search->libc))
        return true;
    search->found = object_function(object, search->name);
    return search->found;
}

void *binding_in_member(const struct family *family, const struct object *member, const char *name)
{
    struct preload_search search = {symbol_name(name), symbol_name(family->marker),
                                    symbol_name("__libc_start_main"), false, NULL};
    objects_visit(search_preloads, &search);
    if (search.found)
        return search.found == ASK_THE_LOADER ? dlsym(RTLD_NEXT, name) : search.found;
    void *own = object_function(member, search.name);
    if (own && own != ASK_THE_LOADER)
        return own;
    /* It is in a library that the member depends on, as libcrypto is, or else only in another
     * member, which would not know this one's objects. */
    struct census census = census_of(name);
    if (!is_certain(census))
        return symbol_from(member, name);
    struct object holder = object_at(census.last);
    return object_function(&holder, search.marker) ? NULL : census.last;
}
