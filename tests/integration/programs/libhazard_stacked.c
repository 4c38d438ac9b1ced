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

ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    sends++;
    return NEXT(send)(fd, bytes, size, flags);
}

int close(int fd)
{
    closes++;
    return NEXT(close)(fd);
}

__attribute__((destructor)) static void on_unload(void)
{
    printf("%d connects, %d sends, %d closes\n", connects, sends, closes);
}
