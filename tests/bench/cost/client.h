/* A client that makes the same healthy request many times, in each way that retrycap can see. */
#ifndef RETRYCAP_BENCH_CLIENT_H
#define RETRYCAP_BENCH_CLIENT_H

#include <stdbool.h>
#include <stddef.h>

enum { PIECE_SIZE = 64 * 1024, LINE_SIZE = 1024 };

struct plan {
    const char *path;
    const char *const *headers; /* ends with NULL */
    const char *body;
    size_t body_size; /* a POST unless 0 */
    long requests;    /* for each thread */
    long status;      /* any other ends the run */
    int port;
    bool distinct; /* each request has a URL of its own */
    bool tls;
};

/* Each makes the plan's requests, numbered from `first`, or ends the process with the cause. */
typedef void driver(const struct plan *plan, long first);
driver drive_easy, drive_reset, drive_multi;
driver drive_socket, drive_reconnect, drive_connect, drive_read, drive_write;

void require(bool holds, const char *what);

/* Each thread calls this after its last request, while it still holds its handle or socket. */
void reach_peak(void);

/* Overwrites the digits that end at `end`, for less than printf would add to the baseline. */
#define SERIAL_DIGITS "000000000"
void put_serial(char *end, long serial);

#endif
