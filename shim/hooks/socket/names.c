/* Remembers which name an address was resolved from. */
#include "peer.h"

#include "../../host/host.h"
#include "../../host/next.h"
#include "hash.h"

#include <netdb.h>
#include <string.h>

/* Each word is half a hash of an address, and half a hash of its name. */
static _Atomic uint64_t names[512];

static uint64_t hash_address(const struct peer *peer)
{
    return hash_bytes(&peer->address, sizeof peer->address);
}

uint64_t peer_route(const struct peer *peer)
{
    uint64_t address = hash_address(peer);
    uint64_t word = LOAD(names[address % COUNT_OF(names)]);
    return hash_pair(word >> 32 == address >> 32 ? (uint32_t)word : address, peer->port);
}

EXPORT int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                       struct addrinfo **found)
{
    int error = NEXT(getaddrinfo)(name, service, hints, found);
    if (error || !name)
        return error;
    uint32_t name_hash = (uint32_t)hash_bytes(name, strlen(name));
    for (const struct addrinfo *each = *found; each; each = each->ai_next) {
        struct peer peer;
        if (!peer_from(&peer, each->ai_addr, each->ai_addrlen))
            continue;
        uint64_t address = hash_address(&peer);
        STORE(names[address % COUNT_OF(names)], address >> 32 << 32 | name_hash);
    }
    return error;
}
