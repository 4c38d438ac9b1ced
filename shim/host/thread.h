/* What the shim keeps per thread. It must stay under 256 bytes: it comes out of every stack. */
#ifndef RETRYCAP_THREAD_H
#define RETRYCAP_THREAD_H

#include "host.h"

#include <sys/types.h>

enum { FALLBACKS_MAX = 16 };

struct thread {
    /* Since its last refusal, which sets these to -1; before the first they mean nothing. */
    int dialled_fd;
    int read_fd;       /* the last that it read from, other than dialled_fd */
    size_t read_bytes; /* from those others */
    uint32_t connects;

    uint32_t refusals; /* in a row */
    uint64_t refused_ns;
    int transfers;    /* that it has put in a multi handle, and that have not ended */
    bool uncollected; /* it has not yet learnt of its last refused connect() */
    bool forking;

    uint64_t connected_ns; /* its last successful connect */
    uint16_t connected_port;

    /* Its latest failed connects to one port, as destination keys. */
    uint8_t failed_count;
    uint16_t failed_port;
    uint64_t failed[FALLBACKS_MAX];
};

_Static_assert(sizeof(struct thread) < 256, "small stacks must still start");

extern _Thread_local struct thread thread __attribute__((tls_model("initial-exec")));

/* Reads matter only between refusals. */
static inline bool thread_notes_reads(void)
{
    return UNLIKELY(thread.refused_ns);
}

/* A read that finds nothing, as of libcurl's wake-up descriptor, is no progress. */
static inline void thread_note_read(int fd, ssize_t result)
{
    if (result > 0 && fd != thread.dialled_fd) {
        thread.read_fd = fd;
        thread.read_bytes += (size_t)result;
    }
}

/* pace.c. Makes a refusal take as long as a network would, if the thread would otherwise spin. */
void pace_refusal(const struct attempt *attempt, struct caller caller);

#endif
