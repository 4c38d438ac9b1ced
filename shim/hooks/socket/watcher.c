#include "watcher.h"

#include "../../host/thread.h"
#include "carrier.h"
#include "sys.h"

enum { LOCK_TRIES = 200 };

enum passage watcher_judge(struct watcher *watcher, struct attempt *attempt, struct caller caller)
{
    uint64_t inode = socket_inode(watcher->fd);
    STORE(watcher->sleeper, &thread);
    STORE(watcher->held_until_ns, clock_now_ns() + attempt->policy->max_wait_ns + SECOND_NS);
    bool goes = gate_judge(attempt, caller);
    STORE(watcher->held_until_ns, 0);
    bool gone = inode != socket_inode(watcher->fd);
    if (goes && gone)
        gate_settle(attempt, &(struct result){.outcome = OUTCOME_UNKNOWN});
    watcher->inode = inode;
    return gone ? PASSAGE_GONE : goes ? PASSAGE_GOES : PASSAGE_REFUSED;
}

COLD static enum admission judge(struct watcher *watcher, struct attempt *attempt, bool prepaid)
{
    if (watcher->peer && !socket_is_to(watcher->fd, watcher->peer))
        return ADMIT_UNWATCHED;
    struct facts *facts = &attempt->facts;
    enum sockets sockets = attempt->policy->sockets;
    facts->prepaid = prepaid;
    facts->observe_only |=
        sockets == SOCKETS_OBSERVE ||
        (sockets == SOCKETS_AUTO && !facts->declared_retries && process_listens());
    bool may_block = watcher->fd >= 0 && !watcher->must_not_block;
    struct caller caller = {.patience_ns = may_block ? socket_patience_ns(watcher->fd) : 0,
                            .alone = !watcher->stream.count,
                            .reconnects = true,
                            .fd = watcher->fd};
    return watcher_judge(watcher, attempt, caller) == PASSAGE_GOES ? ADMIT_GOES : ADMIT_REFUSED;
}

static enum admission admit(struct stream *stream, struct attempt *attempt)
{
    struct watcher *watcher = watcher_of(stream);
    bool prepaid = watcher->prepaid;
    watcher->prepaid = false;
    return gate_begin(attempt) ? ADMIT_GOES : judge(watcher, attempt, prepaid);
}

void watcher_open(struct watcher *watcher, int fd, bool tls, uint64_t route,
                  const struct place *place)
{
    static _Atomic uint64_t unfinished[UNFINISHED_MAX];
    static const struct stream_owner owner = {admit, gate_settle, gate_take_back,
                                              carrier_relay_ending, unfinished};
    watcher->fd = fd;
    watcher->peer = NULL;
    watcher->prepaid = false;
    watcher->shut = false;
    watcher->inode = 0;
    STORE(watcher->missed, false);
    watcher->hello = 0;
    watcher->rider = NULL;
    watcher->ride = (struct ride){.fd = -1};
    stream_open(&watcher->stream, &owner, &host.core, tls, route, place);
}

bool watcher_lock(struct watcher *watcher)
{
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (UNLIKELY(atomic_exchange_explicit(&watcher->busy, true, memory_order_acquire))) {
            syscall(SYS_sched_yield);
            continue;
        }
        if (UNLIKELY(LOAD(watcher->missed)) && SWAP(watcher->missed, false))
            stream_end(&watcher->stream, ENDING_UNSEEN);
        return true;
    }
    ADD(host.core.budget->unwatched, 1);
    return false;
}

bool watcher_lock_is_abandoned(const struct watcher *watcher)
{
    return LOAD(watcher->sleeper) == &thread || clock_now_ns() > LOAD(watcher->held_until_ns);
}

void watcher_unlock(struct watcher *watcher)
{
    atomic_store_explicit(&watcher->busy, false, memory_order_release);
}

size_t watcher_offer(struct watcher *watcher, const struct iovec *pieces, size_t count,
                     bool must_not_block)
{
    struct stream *stream = &watcher->stream;
    uint64_t position = stream->written;
    watcher->must_not_block = must_not_block;
    for (size_t i = 0; i < count && !stream->stopped; i++) {
        if (!pieces[i].iov_base && pieces[i].iov_len)
            break; /* the real call will say EFAULT */
        stream_offer(stream, position, pieces[i].iov_base, pieces[i].iov_len);
        position += pieces[i].iov_len;
    }
    if (LIKELY(stream->cut == NEVER))
        return SIZE_MAX;
    bool gone = watcher->inode != socket_inode(watcher->fd);
    return gone ? 0 : excess(stream->cut, stream->written);
}

bool watcher_enforce(struct watcher *watcher)
{
    const struct stream *stream = &watcher->stream;
    if (LIKELY(!stream_is_broken(stream)))
        return false;
    /* After an orderly close, a lax server would act on the part of the request that it has. */
    if (!watcher->shut && watcher->inode && watcher->inode == socket_inode(watcher->fd))
        socket_break(watcher->fd, stream->written > stream->cut);
    watcher->shut = true;
    return true;
}
