/* An HTTP stream on a real connection, plain or TLS. */
#ifndef RETRYCAP_WATCHER_H
#define RETRYCAP_WATCHER_H

#include "../../host/host.h"
#include "peer.h"
#include "stream.h"

#include <sys/uio.h>

/* What a TLS session knows of the connection that carries it. */
struct ride {
    int fd;             /* -1 unless the session is on memory buffers, and its socket was found */
    enum ending ending; /* of that connection, until it has been applied */
    uint64_t arrived;   /* bytes of TLS that had come by then */
    uint64_t consumed;  /* bytes that OpenSSL had taken when it last wanted more */
};

struct watcher {
    _Atomic bool busy;
    _Atomic bool missed; /* bytes have passed while it was locked, so its stream is out of step */
    /* Until then, the thread that has the lock may just be asleep. */
    _Atomic uint64_t held_until_ns;
    const void *_Atomic sleeper;
    int fd;                  /* -1 for TLS on memory buffers */
    const struct peer *peer; /* if set, `fd` must still lead there for a retry to be judged */
    bool prepaid;
    bool must_not_block;
    bool shut;      /* the connection has been broken for a refusal */
    uint64_t inode; /* of the socket, once a request has been refused */

    uint64_t hello;        /* of the TLS handshake that began on this plain connection */
    uint64_t hello_at;     /* bytes that had been read before it */
    struct watcher *rider; /* that session, if it is on memory buffers */
    struct ride ride;

    struct stream stream;
};

static inline struct watcher *watcher_of(struct stream *stream)
{
    return (struct watcher *)((char *)stream - offsetof(struct watcher, stream));
}

void watcher_open(struct watcher *watcher, int fd, bool tls, uint64_t route,
                  const struct place *place);

/* One thread may read while another writes. The lock is never held across a real call, and nobody
 * waits long for it: on false, leave the watcher alone. */
bool watcher_lock(struct watcher *watcher);
void watcher_unlock(struct watcher *watcher);

/* After watcher_lock() has failed: whether the lock was left by a longjmp or a fork. */
bool watcher_lock_is_abandoned(const struct watcher *watcher);

/* gate_judge(), with the lock held. While it waits another thread may close the descriptor, and it
 * may become another socket: nothing must be sent on that. */
enum passage { PASSAGE_GOES, PASSAGE_REFUSED, PASSAGE_GONE };
enum passage watcher_judge(struct watcher *watcher, struct attempt *attempt, struct caller caller);

/* How many of these bytes may be written: SIZE_MAX unless a request has been refused. */
size_t watcher_offer(struct watcher *watcher, const struct iovec *pieces, size_t count,
                     bool must_not_block);

/* Breaks the connection if a refusal calls for it now. True if it is broken. */
bool watcher_enforce(struct watcher *watcher);

#endif
