/* An HTTP stream on a real connection, plain or TLS. */
#ifndef RETRYCAP_WATCHER_H
#define RETRYCAP_WATCHER_H

#include "../../host/host.h"
#include "lock.h"
#include "peer.h"
#include "stream.h"

#include <sys/uio.h>

struct watcher {
    struct lock lock;
    uint32_t generation; /* changes with each connection, and is never 0 once there has been one */
    int fd;              /* -1 for TLS on memory buffers */
    const struct peer *peer; /* if set, `fd` must still lead there for a retry to be judged */
    bool judging;            /* a writer is in watcher_judge() */
    bool prepaid;
    bool must_not_block;
    bool shut;              /* the connection has been broken for a refusal */
    _Atomic uint64_t inode; /* of the socket, once an attempt on it has been judged */
    struct stream stream;
};

/* Once, before any number of connections. */
void watcher_prepare(struct watcher *watcher, bool tls);

/* `peer` and `place` may be NULL. */
void watcher_open(struct watcher *watcher, int fd, const struct peer *peer, uint64_t route,
                  const struct place *place);

/* One thread may read while another writes. The lock is never held across a real call or a wait. On
 * false, leave the watcher alone. */
bool watcher_lock(struct watcher *watcher);
bool watcher_lock_afresh(struct watcher *watcher); /* for a new connection */
void watcher_unlock(struct watcher *watcher);

/* Whether `fd` is still the socket on which an attempt was judged. Needs no lock. */
bool watcher_has_its_socket(const struct watcher *watcher, int fd);

/* gate_judge(), which may wait, so the lock is let go meanwhile. Another thread may then close the
 * descriptor, and it may become something else. After ADMIT_GONE the lock is not held, nothing
 * must be sent, and nothing in the watcher is the caller's any more, not even `attempt`. */
enum admission watcher_judge(struct watcher *watcher, struct attempt *attempt,
                             struct caller caller);

/* How many of these bytes may be written, or one of these two. */
#define OFFER_ALL SIZE_MAX
#define OFFER_GONE (SIZE_MAX - 1) /* as after ADMIT_GONE */
size_t watcher_offer(struct watcher *watcher, const struct iovec *pieces, size_t count,
                     bool must_not_block);

/* Breaks the connection if a refusal calls for it now. True if it is broken. */
bool watcher_enforce(struct watcher *watcher);

#endif
