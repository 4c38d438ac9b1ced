/* A blocking connection to `server`: over OpenSSL if SCHEME is https, and plain otherwise. */
#ifndef RETRYCAP_TESTS_CHANNEL_H
#define RETRYCAP_TESTS_CHANNEL_H

#include "hazard.h"

#include <openssl/ssl.h>

struct channel {
    int fd;
    SSL *ssl;
};

/* NULL for plain connections. */
static inline SSL *new_ssl(void)
{
    const char *scheme = getenv("SCHEME");
    if (!scheme || strcmp(scheme, "https") != 0)
        return NULL;
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *ssl = SSL_new(context);
    SSL_CTX_free(context);
    CHECK(ssl);
    return ssl;
}

static inline struct channel channel_on(int fd)
{
    SSL *ssl = new_ssl();
    CHECK(!ssl || (SSL_set_fd(ssl, fd) && SSL_connect(ssl) == 1));
    return (struct channel){fd, ssl};
}

static inline bool channel_get(struct channel channel, const char *target)
{
    char text[128];
    int length = snprintf(text, sizeof text, "GET %s HTTP/1.1\r\nHost: shop\r\n\r\n", target);
    return length == (channel.ssl ? SSL_write(channel.ssl, text, length)
                                  : send(channel.fd, text, (size_t)length, MSG_NOSIGNAL));
}

/* Reads a short reply, which the server sends in one piece. 0 if the connection broke. */
static inline long channel_status(struct channel channel)
{
    char reply[512] = "";
    ssize_t length = channel.ssl ? SSL_read(channel.ssl, reply, sizeof reply - 1)
                                 : read(channel.fd, reply, sizeof reply - 1);
    return length > 0 ? strtol(reply + strlen("HTTP/1.1"), NULL, 10) : 0;
}

static inline long channel_ask(struct channel channel, const char *target)
{
    return channel_get(channel, target) ? channel_status(channel) : 0;
}

#endif
