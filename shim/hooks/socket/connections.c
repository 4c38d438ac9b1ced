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
    /* This connect passes unwatched, and the lock, left by a longjmp, is freed for the next. */
    if (!watcher_lock(&connection->watcher)) {
        descriptor_set(fd, DESCRIPTOR_UNKNOWN);
        watcher_unlock(&connection->watcher);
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
    descriptor_set(fd, DESCRIPTOR_UNKNOWN);
    return NULL;
}

void connection_unlock(struct connection *connection)
{
    const struct stream *stream = &connection->watcher.stream;
    bool done = connection->phase == CONNECTION_OPEN && stream_is_stopped(stream) &&
                !stream_is_cut(stream) && !connection->watcher.held && !connection->unproven &&
                !connection->may_be_short;
    uint8_t watched = DESCRIPTOR_WATCHED;
    if (done || connection->phase == CONNECTION_NONE)
        CAS(descriptor_marks[connection->watcher.fd], &watched,
            done ? DESCRIPTOR_DIALLED : DESCRIPTOR_UNKNOWN);
    watcher_unlock(&connection->watcher);
}
