/* Another preload, which stops every clock as libfaketime can. */
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){.tv_sec = 1000000};
    return 0;
}
