/* The connection to Redis or Valkey. No step but a name look-up waits for over a second, any error
 * closes it, and no problem that it reports holds the user or the password. */
#ifndef RETRYCAP_FLEET_SERVER_H
#define RETRYCAP_FLEET_SERVER_H

#include "address.h"
#include "credentials.h"
#include "tls.h"

enum { SCRIPT_ID_SIZE = 41 };

struct server {
    struct address address;
    struct credentials credentials;
    const char *credentials_path; /* read again for each connection; or NULL */
    struct tls_files tls;

    redisContext *context; /* NULL while closed */
    char script_id[SCRIPT_ID_SIZE];
    bool turned_away; /* the last error is one that waiting will not mend */
};

/* Connects, logs in and loads `script`, unless that is done. */
bool server_open(struct server *server, const char *script, struct text *problem);
void server_close(struct server *server);

/* A reply for freeReplyObject(), or NULL. */
redisReply *server_command(struct server *server, int count, const char **words,
                           struct text *problem);

#endif
