#include "peer.h"

#include <string.h>

enum { GROUPS = 8, IPV4_AT = 12 };

bool peer_from(struct peer *peer, const struct sockaddr *address, socklen_t length)
{
    /* Copied, because a caller need not align it. */
    union {
        sa_family_t family;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } given = {.v6 = {0}};
    if (!address || length < sizeof given.v4)
        return false;
    memcpy(&given, address, min_u64(length, sizeof given));
    *peer = (struct peer){.port = ntohs(given.v4.sin_port)};
    if (given.family == AF_INET) {
        peer->address.s6_addr[IPV4_AT - 2] = peer->address.s6_addr[IPV4_AT - 1] = UINT8_MAX;
        memcpy(peer->address.s6_addr + IPV4_AT, &given.v4.sin_addr, sizeof given.v4.sin_addr);
        return true;
    }
    peer->address = given.v6.sin6_addr;
    peer->scope = IN6_IS_ADDR_LINKLOCAL(&peer->address) ? given.v6.sin6_scope_id : 0;
    return given.family == AF_INET6;
}

bool peer_equals(const struct peer *a, const struct peer *b)
{
    return !memcmp(a, b, sizeof *a);
}

static unsigned group_of(const struct peer *peer, size_t index)
{
    return (unsigned)peer->address.s6_addr[2 * index] << 8 | peer->address.s6_addr[2 * index + 1];
}

/* inet_ntop() goes through sprintf(), and connect() is legal in a signal handler. */
void text_add_peer(struct text *text, const struct peer *peer)
{
    if (IN6_IS_ADDR_V4MAPPED(&peer->address)) {
        for (size_t i = IPV4_AT; i < sizeof peer->address; i++) {
            text_add(text, i > IPV4_AT ? "." : "");
            text_add_number(text, peer->address.s6_addr[i]);
        }
        return;
    }

    size_t gap_at = GROUPS;
    size_t gap = 1;
    for (size_t i = 0, zeros = 0; i < GROUPS; i++) {
        zeros = group_of(peer, i) ? 0 : zeros + 1;
        if (zeros > gap) {
            gap = zeros;
            gap_at = i + 1 - zeros;
        }
    }
    for (size_t i = 0; i < GROUPS; i++) {
        if (i == gap_at) {
            text_add(text, "::");
            i += gap - 1;
            continue;
        }
        text_add(text, i && i != gap_at + gap ? ":" : "");
        text_add_digits(text, group_of(peer, i), 16, 1);
    }
    if (peer->scope) {
        text_add_char(text, '%');
        text_add_number(text, peer->scope);
    }
}
