/* Ties a TLS session to the connection that carries it, so that a refusal breaks both, and a
 * connection's end is the session's too.
 *
 * OpenSSL on memory buffers knows no descriptor, and an event loop need not tell it when the socket
 * is gone. Such a session finds its connection by the random bytes of its ClientHello. */
#ifndef RETRYCAP_CARRIER_H
#define RETRYCAP_CARRIER_H

#include "connection.h"

/* The session's side. */
struct rider {
    int carrier_fd;     /* -1 unless the session is on memory buffers, and its socket was found */
    enum ending ending; /* of that connection, until it has been applied */
    uint64_t arrived;   /* bytes of TLS that had come by then */
    uint64_t consumed;  /* bytes that OpenSSL had taken when it last wanted more */
    struct watcher watcher;
};

/* Looks at what is about to be written on a locked connection, in case it begins a handshake. */
void carrier_note_hello(struct connection *connection, const struct iovec *piece);

/* Opens the rider's watcher on `fd`. If that is -1, it boards the connection that has sent `hello`,
 * the start of the client's random bytes. */
void rider_open(struct rider *rider, int fd, uint64_t hello);

/* False if the connection was too busy to be told, so the rider must not be freed. */
bool rider_leave(struct rider *rider);

/* OpenSSL has taken `consumed` bytes and wants more. The connection's ending applies once it has
 * taken every byte that came before it. */
void rider_catch_up(struct rider *rider, uint64_t consumed);

/* Makes the connection fail as if its own request had been refused. False if it is not known. */
bool rider_break_carrier(const struct rider *rider);

#endif
