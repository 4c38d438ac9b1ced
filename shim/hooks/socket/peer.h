/* TCP peers, and what the kernel can say of a socket. Nothing here changes errno. */
#ifndef RETRYCAP_PEER_H
#define RETRYCAP_PEER_H

#include "text.h"

#include <netinet/in.h>

/* An IPv4 address is held as ::ffff:a.b.c.d, however it was given. */
struct peer {
    struct in6_addr address;
    uint32_t scope;
    uint32_t port;
};

/* False unless it is an IPv4 or IPv6 address. */
bool peer_from(struct peer *peer, const struct sockaddr *address, socklen_t length);
bool peer_equals(const struct peer *a, const struct peer *b);
void text_add_peer(struct text *text, const struct peer *peer);

/* names.c. Equal for all the addresses that one name resolved to, so that a retry which lands on
 * another of them is still the same call. An address that the program chose itself stands alone. */
uint64_t peer_route(const struct peer *peer);

/* kernel.c */
enum { NOT_TCP = 0 };
int socket_tcp_state(int fd);
bool socket_has_event(int fd, short event);
uint64_t socket_bytes_received(int fd);
uint64_t socket_bytes_unread(int fd);

/* Then even a connect to this machine goes out of that device. */
bool socket_is_tied_to_device(int fd);

uint64_t socket_inode(int fd);
bool socket_is_to(int fd, const struct peer *peer);

/* How long a call on it may block: 0, its time-out or NEVER. */
uint64_t socket_patience_ns(int fd);

/* Ends the connection and wakes whoever waits on it. A reset tells the peer to drop what it has. */
void socket_break(int fd, bool reset);

/* listen.c */
bool process_listens(void);

#endif
