/* An HTTP stream on a real connection, plain or TLS. */
#ifndef RETRYCAP_WATCHER_H
#define RETRYCAP_WATCHER_H

#include "../../host/host.h"
#include "peer.h"
#include "stream.h"

#include <sys/uio.h>

struct watcher {
    _Atomic int holder;  /* the pid of the process that has it locked; 0: none */
    _Atomic bool missed; /* somebody gave up on the lock, so its stream may be out of step */
    uint32_t generation; /* changes with each connection, and is never 0 once there has been one */
    bool held;           /* a writer is in watcher_judge() */
    int fd;              /* -1 for TLS on memory buffers */
    const struct peer *peer; /* if set, `fd` must still lead there for a retry to be judged */
    bool prepaid;
    bool must_not_block;
    bool shut;      /* the connection has been broken for a refusal */
    uint64_t inode; /* of the socket, once a request has been refused */
    struct stream stream;
};

/* Once, before any number of connections. */
void watcher_prepare(struct watcher *watcher, bool tls);

/* `peer` and `place` may be NULL. */
void watcher_open(struct watcher *watcher, int fd, const struct peer *peer, uint64_t route,
                  const struct place *place);

/* One thread may read while another writes. The lock is never held across a real call or a wait,
 * and nobody waits long for it: on false, leave the watcher alone. */
bool watcher_lock(struct watcher *watcher);
void watcher_unlock(struct watcher *watcher);

/* gate_judge(), which may wait, so the lock is let go meanwhile. Another thread may then close the
 * descriptor, and it may become another socket: nothing must be sent on that. If the watcher has
 * been opened for that socket too, nothing in it is the caller's any more, not even `attempt`. */
enum passage { PASSAGE_GOES, PASSAGE_REFUSED, PASSAGE_GONE, PASSAGE_REOPENED };
enum passage watcher_judge(struct watcher *watcher, struct attempt *attempt, struct caller caller);

/* How many of these bytes may be written: SIZE_MAX unless a request has been stopped. */
size_t watcher_offer(struct watcher *watcher, const struct iovec *pieces, size_t count,
                     bool must_not_block);

/* Breaks the connection if a refusal calls for it now. True if it is broken. */
bool watcher_enforce(struct watcher *watcher);

#endif
