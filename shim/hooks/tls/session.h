/* What the shim keeps for a TLS session. It hangs on the SSL object, and is freed with it. */
#ifndef RETRYCAP_TLS_SESSION_H
#define RETRYCAP_TLS_SESSION_H

#include "../socket/carrier.h"
#include "api.h"

struct session {
    void *allocation;
    uint64_t hello;            /* tells one handshake from the next; 0 before there is one */
    _Atomic bool last_refused; /* its last call was a write that the shim failed */
    struct rider rider;
};

/* The library that made the object; NULL only if no libssl is loaded. */
struct library *tls_library(const SSL *ssl, const void *caller);

/* Locked, or NULL if the session is not watched. Its first write decides whether it is. */
struct session *session_lock(struct library *tls, const SSL *ssl);
struct session *session_lock_to_write(struct library *tls, SSL *ssl, const char *bytes);
void session_unlock(struct session *session);

/* OpenSSL has used all the bytes that it was given. */
void session_note_starved(const struct library *tls, const SSL *ssl, struct session *session);

#endif
