#include "host.h"

#include "sys.h"

#include <sys/mman.h>
#include <unistd.h>

enum { ENTRY_SIZE = 64 };

/* The old array stays as it is: programs that set their title count on its layout. */
void environment_add(const char *name, uint64_t value)
{
    size_t count = 0;
    while (environ[count])
        count++;
    size_t array_size = (count + 2) * sizeof *environ;
    char **copy = mmap(NULL, array_size + ENTRY_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return;
    struct text entry = text_in((char *)copy + array_size, ENTRY_SIZE);
    text_add(&entry, name);
    text_add_char(&entry, '=');
    text_add_digits(&entry, value, 10, 1);

    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!entry_value(environ[i], name))
            copy[kept++] = environ[i];
    copy[kept] = entry.bytes;
    environ = copy;
}
