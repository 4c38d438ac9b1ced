/* The ACL user and password. They come from a file or the environment, never from an argument. */
#ifndef RETRYCAP_FLEET_CREDENTIALS_H
#define RETRYCAP_FLEET_CREDENTIALS_H

#include "text.h"

#define USER_VARIABLE "REDIS_USERNAME"
#define PASSWORD_VARIABLE "REDIS_PASSWORD"

enum { CREDENTIALS_MAX = 4096 };

struct credentials {
    char user[CREDENTIALS_MAX + 1]; /* either may be empty */
    char password[CREDENTIALS_MAX + 1];
};

/* Reads the variables, and blanks them in place so that `ps e` does not show them. */
bool credentials_from_environment(struct credentials *credentials, struct text *problem);

/* The file has the password on one line, or the user and the password on two. With one line the
 * user stays as it is. */
bool credentials_from_file(struct credentials *credentials, const char *path, struct text *problem);

#endif
