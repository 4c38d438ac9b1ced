/* TLS to Redis, in a build whose hiredis has it. The server's certificate and name are always
 * checked. */
#ifndef RETRYCAP_FLEET_TLS_H
#define RETRYCAP_FLEET_TLS_H

#include "text.h"

#include <hiredis/hiredis.h>

/* Any of these may be NULL. */
struct tls_files {
    const char *authority; /* else the system's */
    const char *certificate;
    const char *key; /* else it is in the certificate's file */
};

/* Whether this build has TLS, and the files are usable. */
bool tls_check(const struct tls_files *files, struct text *problem);

/* Shakes hands on a new connection. It reads the files again, so renewed ones are picked up. */
bool tls_start(redisContext *context, const struct tls_files *files, const char *host,
               struct text *problem);

#endif
