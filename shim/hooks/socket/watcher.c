#include "watcher.h"

#include "descriptors.h"

static bool locked(struct watcher *watcher, bool taken)
{
    if (taken && lock_was_missed(&watcher->lock))
        stream_stop(&watcher->stream);
    return taken;
}

bool watcher_lock(struct watcher *watcher)
{
    return locked(watcher, lock_take(&watcher->lock));
}

bool watcher_lock_afresh(struct watcher *watcher)
{
    return locked(watcher, lock_take_afresh(&watcher->lock));
}

void watcher_unlock(struct watcher *watcher)
{
    lock_release(&watcher->lock);
}

COLD bool watcher_has_its_socket(const struct watcher *watcher, int fd)
{
    return LOAD(watcher->inode) == socket_inode(fd);
}

/* Takes the lock again, unless the connection has gone meanwhile. */
static bool come_back(struct watcher *watcher, uint32_t generation)
{
    if (!locked(watcher, lock_take_patiently(&watcher->lock)))
        return false;
    if (watcher->generation == generation) {
        watcher->judging = false;
        if (watcher_has_its_socket(watcher, watcher->fd))
            return true;
        stream_stop(&watcher->stream);
    }
    watcher_unlock(watcher);
    return false;
}

COLD enum admission watcher_judge(struct watcher *watcher, struct attempt *attempt,
                                  struct caller caller)
{
    uint32_t generation = watcher->generation;
    struct attempt own = *attempt;
    STORE(watcher->inode, socket_inode(watcher->fd));
    watcher->judging = true;
    watcher_unlock(watcher);
    bool goes = gate_judge(&own, caller);
    if (!come_back(watcher, generation)) {
        if (goes)
            gate_cancel(&own);
        return ADMIT_GONE;
    }
    *attempt = own;
    return goes ? ADMIT_GOES : ADMIT_REFUSED;
}

COLD static enum admission judge(struct watcher *watcher, struct attempt *attempt, bool prepaid)
{
    if (watcher->peer && !socket_is_to(watcher->fd, watcher->peer))
        return ADMIT_UNWATCHED;
    struct facts *facts = &attempt->facts;
    facts->prepaid = prepaid;
    core_spare_socket_request(attempt, process_listens);
    if (facts->observe_only) {
        gate_judge(attempt, (struct caller){.fd = watcher->fd});
        return ADMIT_GOES;
    }
    bool may_block = watcher->fd >= 0 && !watcher->must_not_block;
    struct caller caller = {.patience_ns = may_block ? socket_patience_ns(watcher->fd) : 0,
                            .alone = !watcher->stream.count,
                            .reconnects = true,
                            .fd = watcher->fd};
    enum admission admission = watcher_judge(watcher, attempt, caller);
    if (admission != ADMIT_GOES || !stream_is_stopped(&watcher->stream))
        return admission;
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
    static const struct stream_owner owner = {admit, gate_settle, gate_take_back, unfinished};
    watcher->generation = 0;
    stream_prepare(&watcher->stream, &owner, &host.core, tls);
}

void watcher_open(struct watcher *watcher, int fd, const struct peer *peer, uint64_t route,
                  const struct place *place)
{
    watcher->generation += watcher->generation == UINT32_MAX ? 2 : 1;
    watcher->judging = false;
    watcher->fd = fd;
    watcher->peer = peer;
    watcher->prepaid = false;
    watcher->shut = false;
    STORE(watcher->inode, 0);
    stream_open(&watcher->stream, route, place);
}

size_t watcher_offer(struct watcher *watcher, const struct iovec *pieces, size_t count,
                     bool must_not_block)
{
    struct stream *stream = &watcher->stream;
    uint64_t position = stream->written;
    watcher->must_not_block = must_not_block;
    if (UNLIKELY(watcher->judging)) /* these bytes overtake a request that has been parsed */
        stream_stop(stream);
    for (size_t i = 0; i < count && !stream_is_stopped(stream); i++) {
        if (!pieces[i].iov_base && pieces[i].iov_len)
            break; /* the real call will say EFAULT */
        if (UNLIKELY(!stream_offer(stream, position, pieces[i].iov_base, pieces[i].iov_len)))
            return OFFER_GONE;
        position += pieces[i].iov_len;
    }
    if (LIKELY(!stream_is_cut(stream)))
        return OFFER_ALL;
    return watcher_has_its_socket(watcher, watcher->fd) ? excess(stream->cut, stream->written) : 0;
}

COLD static void shut(struct watcher *watcher)
{
    watcher->shut = true;
    if (watcher->fd < 0 || !watcher_has_its_socket(watcher, watcher->fd))
        return;
    if (!watcher->stream.tls)
        descriptor_set(watcher->fd, DESCRIPTOR_BROKEN);
    /* After an orderly close, a lax server would act on the part of the request that it has. */
    socket_break(watcher->fd, stream_is_cut_short(&watcher->stream));
}

bool watcher_enforce(struct watcher *watcher)
{
    if (LIKELY(!stream_is_broken(&watcher->stream)))
        return false;
    if (!watcher->shut)
        shut(watcher);
    return true;
}
