#include "session.h"

#include "../../host/host.h"
#include "../socket/connection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LEADING_WORDS = 4, CLIENT_RANDOM_SIZE = 32 };

static struct family libssls = {
    .marker = "SSL_get_version",
    .names = TLS_FUNCTIONS(LIBRARY_FUNCTION_NAME),
    .required = TLS_FUNCTION_COUNT,
    .versions = "OPENSSL_3.0.0\0OPENSSL_1_1_0\0",
};

static char ignored; /* its address marks a session that is not watched */

/* In every version and fork of OpenSSL, one of an SSL object's first words points to a table of
 * methods inside the library that made it. The caller is a poor guide: wrappers end in tail calls.
 */
struct library *tls_library(const SSL *ssl, const void *caller)
{
    const void *words[LEADING_WORDS] = {0};
    struct library *tls = NULL;
    if (ssl)
        memcpy(words, ssl, sizeof words);
    for (size_t i = 0; i < LEADING_WORDS && !tls; i++)
        tls = library_known_at(&libssls, words[i]);
    for (size_t i = 0; i < LEADING_WORDS && !tls; i++)
        tls = library_at(&libssls, words[i]);
    return tls ? tls : library_for_caller(&libssls, caller);
}

static void release(void *ssl, void *data, void *all, int index, long number, void *pointer)
{
    (void)ssl, (void)all, (void)index, (void)number, (void)pointer;
    struct session *session = data;
    if (!data || data == &ignored)
        return;
    stream_end(&session->watcher.stream, ENDING_ABANDONED);
    free(session->allocation);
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
    struct slice name = {kind, kind ? strlen(kind) : 0};
    return slice_is(name, "memory buffer") || slice_is(name, "bio pair");
}

static struct session *new_session(int fd)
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
    session->refused_in = 0;
    STORE(session->watcher.busy, false);
    watcher_open(&session->watcher, fd, true, 0, NULL);
    connection_hand_over(fd, &session->watcher);
    return session;
}

COLD static void decide(struct library *tls, SSL *ssl, char first_byte)
{
    int saved = errno;
    int none = 0;
    if (!LOAD(tls->extra))
        CAS(tls->extra, &none,
            1 + REAL(tls, CRYPTO_get_ex_new_index)(CRYPTO_EX_INDEX_SSL, 0, NULL, NULL, NULL,
                                                   release));
    int index = LOAD(tls->extra) - 1;
    int fd = REAL(tls, SSL_get_wfd)(ssl);
    bool watch = index >= 0 && may_begin_request(first_byte) && is_worth_watching(tls, ssl, fd);
    struct session *session = watch ? new_session(fd) : NULL;
    if (index >= 0 &&
        !REAL(tls, SSL_set_ex_data)(ssl, index, session ? (void *)session : &ignored) && session)
        free(session->allocation);
    errno = saved;
}

COLD static uint64_t handshake_of(const struct library *tls, const SSL *ssl)
{
    unsigned char random[CLIENT_RANDOM_SIZE] = {0};
    REAL(tls, SSL_get_client_random)(ssl, random, sizeof random);
    return hash_pair(hash_bytes(random, sizeof random), socket_inode(REAL(tls, SSL_get_wfd)(ssl)));
}

struct session *session_lock(struct library *tls, const SSL *ssl)
{
    struct session *session = data_of(tls, ssl);
    if (!session || (void *)session == &ignored || !watcher_lock(&session->watcher))
        return NULL;
    /* A program may clear the object and connect again with it. */
    if (UNLIKELY(session->refused_in) && session->refused_in != handshake_of(tls, ssl)) {
        stream_end(&session->watcher.stream, ENDING_UNSEEN);
        session->refused_in = 0;
        watcher_open(&session->watcher, REAL(tls, SSL_get_wfd)(ssl), true,
                     session->watcher.stream.route, NULL);
    }
    return session;
}

struct session *session_lock_to_write(struct library *tls, SSL *ssl, const char *bytes)
{
    if (UNLIKELY(!data_of(tls, ssl)) && ssl && tls->complete && host_is_on())
        decide(tls, ssl, bytes[0]);
    return session_lock(tls, ssl);
}

void session_unlock(const struct library *tls, const SSL *ssl, struct session *session)
{
    if (UNLIKELY(session->watcher.stream.cut != NEVER)) {
        watcher_enforce(&session->watcher);
        if (!session->refused_in)
            session->refused_in = handshake_of(tls, ssl);
    }
    watcher_unlock(&session->watcher);
}
