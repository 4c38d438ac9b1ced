/* The release, and the formats that outlive a process. */
#ifndef RETRYCAP_VERSION_H
#define RETRYCAP_VERSION_H

#define RETRYCAP_VERSION "0.1.1"

enum {
    LOG_VERSION = 1,   /* the "v" of every record */
    STATE_VERSION = 1, /* raise it if struct state moves, or an older file would be misread */
};

#endif
