/* The ways in which a program ends without running destructors. The log's totals go out first. */
#include "../host/host.h"
#include "../host/next.h"

#include <stdlib.h>
#include <unistd.h>

EXPORT void _exit(int status)
{
    host_flush();
    NEXT(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    host_flush();
    NEXT(_Exit)(status);
    __builtin_unreachable();
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    host_flush();
    return NEXT(execve)(path, arguments, environment);
}

EXPORT int execv(const char *path, char *const arguments[])
{
    host_flush();
    return NEXT(execv)(path, arguments);
}

EXPORT int execvp(const char *file, char *const arguments[])
{
    host_flush();
    return NEXT(execvp)(file, arguments);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    host_flush();
    return NEXT(execvpe)(file, arguments, environment);
}
