/* The hooks for loading and unloading libraries. */
#include "../host/host.h"
#include "../host/library.h"
#include "../host/next.h"

#include <dlfcn.h>
#include <string.h>

/* The shim holds on to the functions of each libcurl and libssl that it has found. */
EXPORT int dlclose(void *handle)
{
    library_pin_all();
    int error = NEXT(dlclose)(handle);
    if (!error) {
        library_pin_all();
        library_forget_callers();
    }
    return error;
}

#ifdef RTLD_DEEPBIND

/* PHP loads its curl extension with RTLD_DEEPBIND, which would hide libcurl and connect() from the
 * shim. The flag is cleared for that one file. */
APART static int flags_for(const char *file, int flags)
{
    static const char extension[] = "/curl.so";
    size_t length = file && flags & RTLD_DEEPBIND ? strlen(file) + 1 : 0;
    library_forget_callers();
    bool hides = length >= sizeof extension &&
                 !memcmp(file + length - sizeof extension, extension, sizeof extension);
    return hides && host_is_on() ? flags & ~RTLD_DEEPBIND : flags;
}

/* The loader takes RUNPATH and $ORIGIN from the return address, so this must end in a jump. The
 * Makefile compiles this file in a way that makes it one, whatever CFLAGS says. */
EXPORT void *dlopen(const char *file, int flags)
{
    return NEXT(dlopen)(file, flags_for(file, flags));
}

#endif
