/* Which definition a call would have reached without the shim. Where the symbol tables leave no
 * doubt the loader is not asked: a thread that is inside dlopen() may be waiting for this one. */
#ifndef RETRYCAP_BINDING_H
#define RETRYCAP_BINDING_H

#include "library.h"
#include "objects.h"

/* The definition of `name` that the code at `caller` is bound to, or NULL. */
void *binding_of_caller(const struct family *family, const void *caller, const char *name);

/* What to call for `name` on one of the member's objects: another preload's, or the member's own.
 */
void *binding_in_member(const struct family *family, const struct object *member, const char *name);

/* Keeps the object loaded. */
void binding_pin(const struct object *object);

static inline const char *name_after(const char *name)
{
    return name + __builtin_strlen(name) + 1;
}

#endif
