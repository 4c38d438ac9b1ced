/* What the link needs once the Makefile has left out all that it can. */
#include <stddef.h>

/* The start files would define this, for pthread_atfork(). */
__attribute__((used)) void *const __dso_handle = NULL;

/* Stands in for functions that a static library refers to but never calls here. */
void *never_called(void);

__attribute__((used)) void *never_called(void)
{
    return NULL;
}
