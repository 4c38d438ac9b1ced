/* The loaded objects and their symbol tables. Unlike dlsym(), searching them does not take the
 * loader's lock, allocate or disturb dlerror(), and it is several times cheaper. */
#ifndef RETRYCAP_OBJECTS_H
#define RETRYCAP_OBJECTS_H

#include "base.h"

#include <elf.h>

struct object {
    const char *name; /* "" for the program itself */
    bool is_shim;
    uintptr_t base, start, end; /* `end` is 0 if there is no such object */
    const struct gnu_hash *gnu_hash;
    const uint32_t *old_hash;
    const Elf64_Sym *symbols;
    const uint16_t *versions;
    const char *strings;
};

/* Visits them in the order of loading, until `visit` returns true. It must not call the loader. */
void objects_visit(bool (*visit)(const struct object *object, void *context), void *context);

struct object object_at(const void *address);

static inline bool object_holds(const struct object *object, const void *address)
{
    return (uintptr_t)address >= object->start && (uintptr_t)address < object->end;
}

struct symbol_name {
    const char *text;
    uint32_t hash;
};

/* For a literal, the compiler works this out. */
__attribute__((always_inline)) static inline struct symbol_name symbol_name(const char *text)
{
    struct symbol_name name = {text, 5381};
    size_t length = __builtin_strlen(text);
#pragma GCC unroll 12
    for (size_t i = 0; i < length; i++)
        name.hash = name.hash * 33 + (unsigned char)text[i];
    return name;
}

/* The default version of a function that the object itself defines, or NULL. One that is chosen at
 * run time, an IFUNC, comes back as ASK_THE_LOADER. */
void *object_function(const struct object *object, struct symbol_name name);

#define ASK_THE_LOADER ((void *)1)

#endif
