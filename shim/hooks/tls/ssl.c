/* Hooks for OpenSSL's reads, writes and shutdown. A refusal looks like a connection that was reset.
 */
#include "session.h"

#include "../../host/host.h"
#include "../../host/next.h"

#include <errno.h>

/* One call, in either of OpenSSL's two styles. */
struct io {
    struct library *tls;
    SSL *ssl;
    enum { STYLE_COUNT, STYLE_EX } style; /* returns the count, or a flag and the count in `done` */
    size_t *done;
};

static _Atomic bool has_refused;

/* Nothing may be locked. */
COLD static int broken(struct io io)
{
    next_cancellation_point();
    errno = ECONNRESET;
    if (io.style == STYLE_COUNT)
        return -1;
    if (io.done)
        *io.done = 0;
    return 0;
}

static size_t bytes_done(struct io io, int result)
{
    return result <= 0 ? 0 : io.style == STYLE_EX ? *io.done : (size_t)result;
}

APART static void note_error(struct io io, struct stream *stream, int result)
{
    if (!stream->count)
        return;
    int saved = errno;
    int error = REAL(io.tls, SSL_get_error)(io.ssl, result);
    bool passing = error == SSL_ERROR_SYSCALL && (saved == EINTR || saved == EAGAIN);
    if (!passing &&
        (error == SSL_ERROR_SSL || error == SSL_ERROR_SYSCALL || error == SSL_ERROR_ZERO_RETURN))
        stream_end(stream, saved == ECONNRESET || saved == EPIPE ? ENDING_RESET : ENDING_CLOSED);
    errno = saved;
}

static int real_write(struct io io, const void *bytes, size_t size)
{
    return io.style == STYLE_EX ? REAL(io.tls, SSL_write_ex)(io.ssl, bytes, size, io.done)
                                : REAL(io.tls, SSL_write)(io.ssl, bytes, (int)size);
}

APART FLAT static int watched_write(struct io io, const void *bytes, size_t size)
{
    struct session *session =
        bytes && (ssize_t)size > 0 ? session_lock_to_write(io.tls, io.ssl, bytes) : NULL;
    if (!session)
        return real_write(io, bytes, size);
    size_t allowed =
        watcher_offer(&session->rider.watcher, &(struct iovec){(void *)bytes, size}, 1, false);
    if (UNLIKELY(allowed != OFFER_ALL))
        STORE(has_refused, true);
    bool refused = !allowed || allowed == OFFER_GONE;
    STORE(session->last_refused, refused);
    if (allowed != OFFER_GONE)
        session_unlock(session);
    if (refused)
        return broken(io);

    /* Requests that were pipelined before a refused one still go. */
    int result = real_write(io, bytes, min_u64(size, allowed));
    if (watcher_lock(&session->rider.watcher)) {
        stream_wrote(&session->rider.watcher.stream, bytes_done(io, result));
        if (result <= 0)
            note_error(io, &session->rider.watcher.stream, result);
        session_unlock(session);
    }
    if (LIKELY(allowed >= size) || result <= 0)
        return result;
    bool may_be_short =
        REAL(io.tls, SSL_ctrl)(io.ssl, SSL_CTRL_MODE, 0, NULL) & SSL_MODE_ENABLE_PARTIAL_WRITE;
    STORE(session->last_refused, !may_be_short);
    return may_be_short ? result : broken(io);
}

static int real_read(struct io io, void *bytes, size_t size)
{
    return io.style == STYLE_EX ? REAL(io.tls, SSL_read_ex)(io.ssl, bytes, size, io.done)
                                : REAL(io.tls, SSL_read)(io.ssl, bytes, (int)size);
}

static bool is_broken(struct library *tls, const SSL *ssl)
{
    struct session *session = UNLIKELY(LOAD(has_refused)) ? session_lock(tls, ssl) : NULL;
    bool is = session && stream_is_broken(&session->rider.watcher.stream);
    if (session)
        session_unlock(session);
    return is;
}

static void note_no_bytes(struct io io, struct session *session, int result)
{
    note_error(io, &session->rider.watcher.stream, result);
    session_note_starved(io.tls, io.ssl, session);
}

APART FLAT static int watched_read(struct io io, void *bytes, size_t size)
{
    if (is_broken(io.tls, io.ssl))
        return broken(io);
    int result = real_read(io, bytes, size);
    struct session *session = size ? session_lock(io.tls, io.ssl) : NULL;
    if (!session)
        return result;
    STORE(session->last_refused, false);
    if (result > 0)
        stream_received(&session->rider.watcher.stream, bytes, bytes_done(io, result));
    else
        note_no_bytes(io, session, result);
    session_unlock(session);
    return result;
}

/* libcurl's sessions are never watched, and this finds that out sooner than looking them up. */
static int write_for(const void *caller, struct io io, const void *bytes, size_t size)
{
    return calling_libcurl(caller) ? real_write(io, bytes, size) : watched_write(io, bytes, size);
}

static int read_for(const void *caller, struct io io, void *bytes, size_t size)
{
    return calling_libcurl(caller) ? real_read(io, bytes, size) : watched_read(io, bytes, size);
}

EXPORT FLAT int SSL_write(SSL *ssl, const void *bytes, int size)
{
    struct io io = {tls_library(ssl, CALLER), ssl, STYLE_COUNT, NULL};
    return io.tls ? write_for(CALLER, io, bytes, (size_t)size) : -1;
}

EXPORT FLAT int SSL_write_ex(SSL *ssl, const void *bytes, size_t size, size_t *done)
{
    struct io io = {tls_library(ssl, CALLER), ssl, STYLE_EX, done};
    return io.tls && REAL(io.tls, SSL_write_ex) ? write_for(CALLER, io, bytes, size) : 0;
}

EXPORT FLAT int SSL_read(SSL *ssl, void *bytes, int size)
{
    struct io io = {tls_library(ssl, CALLER), ssl, STYLE_COUNT, NULL};
    return io.tls ? read_for(CALLER, io, bytes, (size_t)size) : -1;
}

EXPORT FLAT int SSL_read_ex(SSL *ssl, void *bytes, size_t size, size_t *done)
{
    struct io io = {tls_library(ssl, CALLER), ssl, STYLE_EX, done};
    return io.tls && REAL(io.tls, SSL_read_ex) ? read_for(CALLER, io, bytes, size) : 0;
}

/* An event loop on memory buffers that gives up on a request may keep the socket for long after
 * this. A program that has the socket itself may only be half-closing, and will close it when it
 * gives up. */
EXPORT int SSL_shutdown(SSL *ssl)
{
    struct library *tls = tls_library(ssl, CALLER);
    if (!tls || !REAL(tls, SSL_shutdown))
        return -1;
    struct session *session = session_lock(tls, ssl);
    if (session) {
        if (session->rider.watcher.fd < 0)
            stream_end(&session->rider.watcher.stream, ENDING_ABANDONED);
        session_unlock(session);
    }
    return REAL(tls, SSL_shutdown)(ssl);
}

/* OpenSSL knows nothing of a refusal, and might tell the program to wait for more bytes. */
EXPORT int SSL_get_error(const SSL *ssl, int result)
{
    struct library *tls = tls_library(ssl, CALLER);
    if (!tls)
        return SSL_ERROR_SSL;
    struct session *session =
        result <= 0 && UNLIKELY(LOAD(has_refused)) ? session_lock(tls, ssl) : NULL;
    bool refused = session && (stream_is_broken(&session->rider.watcher.stream) ||
                               LOAD(session->last_refused));
    if (session)
        session_unlock(session);
    if (!refused)
        return REAL(tls, SSL_get_error)(ssl, result);
    errno = ECONNRESET;
    return SSL_ERROR_SYSCALL;
}
