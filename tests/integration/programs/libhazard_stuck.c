/* Never finishes loading, and so keeps the loader's lock. It creates the file "stuck" to say so. */
#include <fcntl.h>
#include <unistd.h>

__attribute__((constructor)) static void on_load(void)
{
    creat("stuck", 0600);
    for (;;)
        pause();
}
