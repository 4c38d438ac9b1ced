/* Stands in, at link time, for functions that a static library refers to but never calls here. */
#include <stddef.h>

void *never_called(void);

__attribute__((used)) void *never_called(void)
{
    return NULL;
}
