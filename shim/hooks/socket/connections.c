/* Where connections are kept: by descriptor, in blocks that are mapped when first needed and never
 * unmapped. malloc() is not an option, since connect() is legal in a signal handler. */
#include "connection.h"

#include "../../host/host.h"
#include "sys.h"

#include <errno.h>
#include <sys/mman.h>

enum { BLOCK = 32 };

_Atomic uint8_t descriptor_marks[DESCRIPTORS_MAX];
static struct connection *_Atomic blocks[DESCRIPTORS_MAX / BLOCK];

static struct connection *connection_at(int fd)
{
    struct connection *block =
        (unsigned)fd < DESCRIPTORS_MAX ? atomic_load(&blocks[fd / BLOCK]) : NULL;
    return block ? &block[fd % BLOCK] : NULL;
}

COLD static void map_block(int fd)
{
    int saved = errno;
    size_t size = BLOCK * sizeof(struct connection);
    struct connection *none = NULL;
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        ADD(host.core.budget->unwatched, 1);
    else if (!CAS(blocks[fd / BLOCK], &none, block))
        syscall(SYS_munmap, block, size);
    errno = saved;
}

struct connection *connection_new(int fd)
{
    if (!connection_at(fd))
        map_block(fd);
    struct connection *connection = connection_at(fd);
    if (!connection)
        return NULL;
    if (!watcher_lock_afresh(&connection->watcher)) {
        descriptor_set(fd, DESCRIPTOR_UNKNOWN);
        return NULL;
    }
    if (!connection->watcher.generation)
        watcher_prepare(&connection->watcher, false);
    if (connection->phase != CONNECTION_NONE)
        connection_abandon(connection, false);
    return connection;
}

struct connection *connection_lock(int fd)
{
    struct connection *connection = connection_at(fd);
    if (connection && watcher_lock(&connection->watcher))
        return connection;
    descriptor_replace(fd, DESCRIPTOR_WATCHED, DESCRIPTOR_UNKNOWN);
    return NULL;
}

COLD static bool is_still_broken(int fd)
{
    if (watcher_has_its_socket(&connection_at(fd)->watcher, fd))
        return true;
    descriptor_replace(fd, DESCRIPTOR_BROKEN, DESCRIPTOR_UNKNOWN);
    return false;
}

bool connection_is_broken(int fd)
{
    return UNLIKELY(descriptor_get(fd) == DESCRIPTOR_BROKEN) && is_still_broken(fd);
}

void connection_unlock(struct connection *connection)
{
    const struct stream *stream = &connection->watcher.stream;
    bool done = connection->phase == CONNECTION_OPEN && stream_is_stopped(stream) &&
                !stream_is_cut(stream) && !connection->watcher.judging && !connection->unheard &&
                !connection->may_be_short;
    int fd = connection->watcher.fd;
    if (done) {
        descriptor_replace(fd, DESCRIPTOR_WATCHED, DESCRIPTOR_DIALLED);
    } else if (connection->phase == CONNECTION_NONE) {
        descriptor_replace(fd, DESCRIPTOR_WATCHED, DESCRIPTOR_UNKNOWN);
        descriptor_replace(fd, DESCRIPTOR_BROKEN, DESCRIPTOR_UNKNOWN);
    }
    watcher_unlock(&connection->watcher);
}
