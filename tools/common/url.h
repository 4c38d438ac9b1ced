/* The destination that a URL names, read just as the shim reads it. */
#ifndef RETRYCAP_COMMON_URL_H
#define RETRYCAP_COMMON_URL_H

#include "base.h"

struct url_place {
    const char *host; /* within the URL, without brackets */
    size_t host_length;
    uint16_t port;
};

/* Takes a URL, or HOST[:PORT], which is http as it is for curl. Returns NULL, or what is wrong. */
const char *url_place_of(const char *url, struct url_place *place);

#endif
