/* A TCP connection that the program has dialled, from connect() until it has nothing more to tell.
 */
#ifndef RETRYCAP_CONNECTION_H
#define RETRYCAP_CONNECTION_H

#include "descriptors.h"
#include "watcher.h"

enum { SMALLEST_PAGE = 4096 };

/* Each has a page to itself for all that it uses unless it pipelines, so it makes no more resident.
 */
struct connection {
    _Alignas(SMALLEST_PAGE) enum connection_phase {
        CONNECTION_NONE,
        CONNECTION_DIALLING,
        CONNECTION_REFUSED, /* a stand-in connect is failing, with an errno that must be replaced */
        CONNECTION_OPEN,
    } phase;
    bool unheard;      /* the peer has sent nothing, so a reset takes the success back */
    bool in_progress;  /* connect() has returned without an outcome */
    bool may_be_short; /* it has not yet outlasted `short_connection` */
    uint64_t opened_ns;
    uint64_t bytes_read;
    struct carrier {
        uint64_t hello;      /* of the TLS handshake that began on it */
        uint64_t hello_at;   /* bytes that had been read before that */
        struct rider *rider; /* the session, if it is on memory buffers */
    } carrier;
    struct peer peer;
    struct attempt attempt;
    struct watcher watcher; /* its lock guards all of this */
};

_Static_assert(offsetof(struct connection, watcher.stream.exchanges[1]) <= SMALLEST_PAGE, "");

/* connections.c. Locked, or NULL. Only connection_new() maps memory. */
struct connection *connection_new(int fd);
struct connection *connection_lock(int fd);

static inline struct connection *connection_lock_if_watched(int fd)
{
    return descriptor_is_watched(fd) ? connection_lock(fd) : NULL;
}

/* Whether it was shut down for a refusal. For a caller that could not lock it. */
bool connection_is_broken(int fd);

/* Unlocks it, and stops watching the descriptor if that is no longer needed. */
void connection_unlock(struct connection *connection);

/* dial.c: the ways in which a program learns how its connect() went. */
void connection_succeeded(struct connection *connection);

/* Returns the errno that the program is to see. */
int connection_failed(struct connection *connection, int error);

void connection_received(struct connection *connection);
void connection_peer_closed(struct connection *connection);

/* `still_open`: the descriptor is still this connection's socket. */
void connection_abandon(struct connection *connection, bool still_open);

/* The program goes on with it in a way that no hook sees. */
void connection_let_go(struct connection *connection);

/* fallback.c */
void fallback_note_failure(const struct attempt *attempt);
void fallback_note_success(const struct attempt *attempt, uint64_t now_ns);

/* transit.c: one read or write on a watched descriptor, around the real call. When the first half
 * returns false, the real call is not made and `result` is what the program gets. */
struct transit {
    int fd;
    int flags;
    const struct iovec *pieces;
    size_t count;
    uint32_t generation; /* its watcher's; 0: it is not followed */
    ssize_t result;
};

bool transit_before_write(struct transit *transit);
ssize_t transit_after_write(struct transit *transit, ssize_t result);
bool transit_before_read(struct transit *transit);
ssize_t transit_after_read(struct transit *transit, ssize_t result);

#endif
