#include "watcher.h"

#include "carrier.h"
#include "sys.h"

enum { LOCK_TRIES = 200, RELOCK_MS = 1000 };

/* A lock that is held for so long was left by a longjmp. */
static void lock_again(struct watcher *watcher)
{
    for (int waited_ms = 0; !watcher_lock(watcher); waited_ms++) {
        if (waited_ms < RELOCK_MS)
            clock_sleep_until(clock_now_ns() + MS_NS);
        else
            watcher_unlock(watcher);
    }
}

COLD enum passage watcher_judge(struct watcher *watcher, struct attempt *attempt,
                                struct caller caller)
{
    uint32_t generation = watcher->generation;
    uint64_t inode = socket_inode(caller.fd);
    struct attempt own = *attempt;
    watcher->held = true;
    watcher_unlock(watcher);
    bool goes = gate_judge(&own, caller);
    lock_again(watcher);

    bool reopened = watcher->generation != generation;
    bool gone = reopened || inode != socket_inode(caller.fd);
    if (goes && gone)
        gate_cancel(&own);
    if (reopened)
        return PASSAGE_REOPENED;
    *attempt = own;
    watcher->held = false;
    watcher->inode = inode;
    return gone ? PASSAGE_GONE : goes ? PASSAGE_GOES : PASSAGE_REFUSED;
}

COLD static enum admission judge(struct watcher *watcher, struct attempt *attempt, bool prepaid)
{
    if (watcher->peer && !socket_is_to(watcher->fd, watcher->peer))
        return ADMIT_UNWATCHED;
    struct facts *facts = &attempt->facts;
    facts->prepaid = prepaid;
    facts->observe_only |= core_spares_socket_request(attempt, process_listens);
    if (facts->observe_only) {
        gate_judge(attempt, (struct caller){.fd = watcher->fd});
        return ADMIT_GOES;
    }
    bool may_block = watcher->fd >= 0 && !watcher->must_not_block;
    struct caller caller = {.patience_ns = may_block ? socket_patience_ns(watcher->fd) : 0,
                            .alone = !watcher->stream.count,
                            .reconnects = true,
                            .fd = watcher->fd};
    enum passage passage = watcher_judge(watcher, attempt, caller);
    if (passage != PASSAGE_GOES)
        return passage == PASSAGE_REOPENED ? ADMIT_REOPENED : ADMIT_REFUSED;
    if (!stream_is_stopped(&watcher->stream))
        return ADMIT_GOES;
    gate_cancel(attempt);
    return ADMIT_UNWATCHED;
}

FLAT static enum admission admit(struct stream *stream, struct attempt *attempt)
{
    struct watcher *watcher = CONTAINER_OF(stream, struct watcher, stream);
    bool prepaid = watcher->prepaid;
    watcher->prepaid = false;
    return gate_begin(attempt) ? ADMIT_GOES : judge(watcher, attempt, prepaid);
}

void watcher_prepare(struct watcher *watcher, bool tls)
{
    static _Atomic uint64_t unfinished[UNFINISHED_MAX];
    static const struct stream_owner owner = {admit, gate_settle, gate_take_back,
                                              carrier_relay_ending, unfinished};
    watcher->generation = 0;
    stream_prepare(&watcher->stream, &owner, &host.core, tls);
}

void watcher_open(struct watcher *watcher, int fd, const struct peer *peer, uint64_t route,
                  const struct place *place)
{
    watcher->generation += watcher->generation == UINT32_MAX ? 2 : 1;
    watcher->held = false;
    watcher->fd = fd;
    watcher->peer = peer;
    watcher->prepaid = false;
    watcher->shut = false;
    watcher->inode = 0;
    STORE(watcher->missed, false);
    stream_open(&watcher->stream, route, place);
}

static bool take_lock(struct watcher *watcher, int from)
{
    return CAS(watcher->holder, &from, host.pid);
}

COLD static bool wait_for_lock(struct watcher *watcher)
{
    /* The thread that had it stayed behind in the parent, in the middle of something. */
    int holder = LOAD(watcher->holder);
    if (holder && holder != host.pid && take_lock(watcher, holder)) {
        STORE(watcher->missed, true);
        return true;
    }
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        syscall(SYS_sched_yield);
        if (take_lock(watcher, 0))
            return true;
    }
    STORE(watcher->missed, true);
    ADD(host.core.budget->unwatched, 1);
    return false;
}

bool watcher_lock(struct watcher *watcher)
{
    if (UNLIKELY(!take_lock(watcher, 0)) && !wait_for_lock(watcher))
        return false;
    if (UNLIKELY(LOAD(watcher->missed)) && SWAP(watcher->missed, false))
        stream_stop(&watcher->stream);
    return true;
}

void watcher_unlock(struct watcher *watcher)
{
    atomic_store_explicit(&watcher->holder, 0, memory_order_release);
}

size_t watcher_offer(struct watcher *watcher, const struct iovec *pieces, size_t count,
                     bool must_not_block)
{
    struct stream *stream = &watcher->stream;
    uint64_t position = stream->written;
    watcher->must_not_block = must_not_block;
    if (UNLIKELY(watcher->held)) /* these bytes overtake a request that has been parsed */
        stream_stop(stream);
    for (size_t i = 0; i < count && !stream_is_stopped(stream); i++) {
        if (!pieces[i].iov_base && pieces[i].iov_len)
            break; /* the real call will say EFAULT */
        if (UNLIKELY(!stream_offer(stream, position, pieces[i].iov_base, pieces[i].iov_len)))
            return 0;
        position += pieces[i].iov_len;
    }
    if (LIKELY(!stream_is_cut(stream)))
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
        socket_break(watcher->fd, stream_is_cut_short(stream));
    watcher->shut = true;
    return true;
}
