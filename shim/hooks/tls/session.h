/* What the shim keeps for a TLS session. It hangs on the SSL object, and is freed with it. */
#ifndef RETRYCAP_TLS_SESSION_H
#define RETRYCAP_TLS_SESSION_H

#include "../socket/watcher.h"
#include "api.h"

struct session {
    void *allocation;
    uint64_t refused_in; /* tells the handshake in which a request was refused from a later one */
    struct watcher watcher;
};

/* The library that made the object; NULL only if no libssl is loaded. */
struct library *tls_library(const SSL *ssl, const void *caller);

/* Locked, or NULL if the session is not watched. Its first write decides whether it is. */
struct session *session_lock(struct library *tls, const SSL *ssl);
struct session *session_lock_to_write(struct library *tls, SSL *ssl, const char *bytes);
void session_unlock(const struct library *tls, const SSL *ssl, struct session *session);

#endif
