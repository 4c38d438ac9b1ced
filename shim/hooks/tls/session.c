#include "session.h"

#include "../../host/host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LEADING_WORDS = 4 };

static struct family libssls = {
    .marker = "SSL_get_version",
    .names = TLS_FUNCTIONS(LIBRARY_FUNCTION_NAME),
    .required = TLS_FUNCTION_COUNT,
    .versions = "OPENSSL_3.0.0\0OPENSSL_1_1_0\0",
};

static char ignored; /* its address marks a session that is not watched */

APART static struct library *find_library(const void *const *words, const void *caller)
{
    struct library *tls = NULL;
    for (size_t i = 0; i < LEADING_WORDS && words && !tls; i++)
        tls = library_known_at(&libssls, words[i]);
    for (size_t i = 0; i < LEADING_WORDS && words && !tls; i++)
        tls = library_at(&libssls, words[i]);
    return tls ? tls : library_for_caller(&libssls, caller);
}

/* In every version and fork of OpenSSL, one of an SSL object's first words points to a table of
 * methods inside the library that made it. The caller is a poor guide: wrappers end in tail calls.
 */
struct library *tls_library(const SSL *ssl, const void *caller)
{
    const void *const *words = (const void *const *)ssl;
    struct library *first = atomic_load_explicit(&libssls.libraries, memory_order_acquire);
    if (!first || !ssl)
        return find_library(words, caller);
#pragma GCC unroll 4
    for (size_t i = 0; i < LEADING_WORDS; i++)
        if (library_holds(first, words[i]))
            return first;
    return find_library(words, caller);
}

static void release(void *ssl, void *data, void *all, int index, long number, void *pointer)
{
    (void)ssl, (void)all, (void)index, (void)number, (void)pointer;
    struct session *session = data;
    if (!data || data == &ignored)
        return;
    if (!rider_leave(&session->rider))
        return; /* its connection may still point to it */
    stream_end(&session->rider.watcher.stream, ENDING_ABANDONED);
    free(session->allocation);
}

/* Without this, SSL_dup() would give two objects one session, and both would free it. */
static int copy_nothing(void *to, const void *from, void **data, int index, long number,
                        void *pointer)
{
    (void)to, (void)from, (void)index, (void)number, (void)pointer;
    *data = NULL;
    return 1;
}

/* A library's `extra` is the index of the shim's data in its objects, plus one. */
static void *data_of(const struct library *tls, const SSL *ssl)
{
    int index = LOAD(tls->extra) - 1;
    return index >= 0 && ssl ? REAL(tls, SSL_get_ex_data)(ssl, index) : NULL;
}

/* libcurl puts its own kind of BIO under TLS, and what it sends has been judged already. So only
 * OpenSSL's own kinds are watched, and no socket that is libcurl's. */
static bool is_worth_watching(const struct library *tls, const SSL *ssl, int fd)
{
    const BIO *bio = REAL(tls, SSL_get_wbio)(ssl);
    if (!bio || REAL(tls, SSL_is_server)(ssl))
        return false;
    if (fd >= 0)
        return descriptor_get(fd) != DESCRIPTOR_IGNORED;
    const char *kind = REAL(tls, BIO_method_name)(bio);
    struct span name = span_of(kind ? kind : "");
    return span_is(name, "memory buffer") || span_is(name, "bio pair");
}

static uint64_t hello_of(const struct library *tls, const SSL *ssl)
{
    uint64_t random = 0;
    REAL(tls, SSL_get_client_random)(ssl, (unsigned char *)&random, sizeof random);
    return random;
}

APART void session_note_starved(const struct library *tls, const SSL *ssl, struct session *session)
{
    BIO *bio = session->rider.carrier_fd >= 0 ? REAL(tls, SSL_get_rbio)(ssl) : NULL;
    if (bio)
        rider_catch_up(&session->rider, REAL(tls, BIO_number_read)(bio));
}

COLD static void begin(const struct library *tls, const SSL *ssl, struct session *session)
{
    STORE(session->last_refused, false);
    session->hello = hello_of(tls, ssl);
    rider_open(&session->rider, REAL(tls, SSL_get_wfd)(ssl), session->hello);
    session_note_starved(tls, ssl, session);
}

static struct session *new_session(void)
{
    const size_t alignment = _Alignof(struct session);
    char *allocation = malloc(sizeof(struct session) + alignment);
    if (!allocation) {
        ADD(host.core.budget->unwatched, 1);
        return NULL;
    }
    struct session *session =
        (struct session *)(allocation + alignment - (uintptr_t)allocation % alignment);
    session->allocation = allocation;
    session->rider.watcher.lock = (struct lock){0};
    watcher_prepare(&session->rider.watcher, true);
    return session;
}

COLD static void decide(struct library *tls, SSL *ssl, char first_byte)
{
    int saved = errno;
    int none = 0;
    if (!LOAD(tls->extra))
        CAS(tls->extra, &none,
            1 + REAL(tls, CRYPTO_get_ex_new_index)(CRYPTO_EX_INDEX_SSL, 0, NULL, NULL, copy_nothing,
                                                   release));
    int index = LOAD(tls->extra) - 1;
    int fd = REAL(tls, SSL_get_wfd)(ssl);
    bool watch = index >= 0 && may_begin_request(first_byte) && is_worth_watching(tls, ssl, fd);
    struct session *session = watch ? new_session() : NULL;
    if (index >= 0 &&
        !REAL(tls, SSL_set_ex_data)(ssl, index, session ? (void *)session : &ignored) && session)
        free(session->allocation);
    else if (session)
        begin(tls, ssl, session);
    errno = saved;
}

/* A program may clear the object and connect again with it, on another descriptor. Or it may have
 * left the handshake to its first write. */
COLD static void note_handshake(const struct library *tls, const SSL *ssl, struct session *session)
{
    if (!session->hello) {
        session->hello = hello_of(tls, ssl);
    } else if (rider_leave(&session->rider)) {
        stream_stop(&session->rider.watcher.stream); /* it may only be renegotiating */
        begin(tls, ssl, session);
    }
}

struct session *session_lock(struct library *tls, const SSL *ssl)
{
    struct session *session = data_of(tls, ssl);
    if (!session || (void *)session == &ignored)
        return NULL;
    if (!watcher_lock(&session->rider.watcher))
        return NULL;
    if (UNLIKELY(session->hello != hello_of(tls, ssl)))
        note_handshake(tls, ssl, session);
    return session;
}

struct session *session_lock_to_write(struct library *tls, SSL *ssl, const char *bytes)
{
    if (UNLIKELY(!data_of(tls, ssl)) && ssl && tls->complete && host_is_on())
        decide(tls, ssl, bytes[0]);
    return session_lock(tls, ssl);
}

void session_unlock(struct session *session)
{
    struct watcher *watcher = &session->rider.watcher;
    if (UNLIKELY(stream_is_broken(&watcher->stream)) && !watcher->shut) {
        watcher->shut = rider_break_carrier(&session->rider);
        watcher_enforce(watcher);
    }
    watcher_unlock(watcher);
}
