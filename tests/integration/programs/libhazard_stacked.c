/* Another preload that passes calls on, and prints at exit how many it saw. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static int connects, sends, closes;

int connect(int fd, __CONST_SOCKADDR_ARG peer, socklen_t length)
{
    connects++;
    return NEXT(connect)(fd, peer, length);
}

static ssize_t counted_send(int fd, const void *bytes, size_t size, int flags)
{
    sends++;
    return NEXT(send)(fd, bytes, size, flags);
}

#ifdef INDIRECT
static __typeof__(&send) choose_send(void)
{
    return counted_send;
}
__typeof__(send) send __attribute__((ifunc("choose_send")));
#else
__typeof__(send) send __attribute__((alias("counted_send")));
#endif

int close(int fd)
{
    closes++;
    return NEXT(close)(fd);
}

__attribute__((destructor)) static void on_unload(void)
{
    printf("%d connects, %d sends, %d closes\n", connects, sends, closes);
}
