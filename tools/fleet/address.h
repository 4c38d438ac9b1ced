/* Where Redis is. */
#ifndef RETRYCAP_FLEET_ADDRESS_H
#define RETRYCAP_FLEET_ADDRESS_H

#include "base.h"

enum transport { TRANSPORT_TCP, TRANSPORT_TLS, TRANSPORT_UNIX };

struct address {
    enum transport transport;
    char host[256]; /* without brackets; or the socket's path */
    uint16_t port;
    uint32_t database;
};

/* Takes redis://HOST[:PORT][/DB], rediss://..., their valkey forms, or unix:///PATH[?db=DB].
 * Returns NULL, or what is wrong, in words that do not quote the URL: it may hold a password. */
const char *address_parse(const char *url, struct address *address);

#endif
