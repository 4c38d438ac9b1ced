/* Ties a TLS session to the connection that carries it, so that a refusal breaks both, and a
 * connection's end is the session's too.
 *
 * OpenSSL on memory buffers knows no descriptor, and an event loop need not tell it when the socket
 * is gone. Such a session finds its connection by the random bytes of its ClientHello. */
#ifndef RETRYCAP_CARRIER_H
#define RETRYCAP_CARRIER_H

#include "connection.h"

/* Looks at what is about to be written on a locked connection, in case it begins a handshake. */
void carrier_note_hello(struct connection *connection, const struct iovec *piece);
void carrier_relay_ending(struct stream *stream, enum ending ending);

/* `hello` is the start of the client's random bytes. False if no connection has sent them. */
bool carrier_board(struct watcher *rider, uint64_t hello);

/* False if the connection was too busy to be told, so the rider must not be freed. */
bool carrier_leave(struct watcher *rider);

/* Applies the connection's ending, once the session has used every byte that came before it. */
void carrier_catch_up(struct watcher *rider);

/* Makes the connection fail as if its own request had been refused. False if it is not known. */
bool carrier_break(const struct watcher *rider);

#endif
