/* One byte for each descriptor, which is all that a read or write of an unwatched one looks at.
 * Programs close descriptors in ways that no hook sees, so a mark can be stale: it is checked
 * against the kernel before anything is refused. */
#ifndef RETRYCAP_DESCRIPTORS_H
#define RETRYCAP_DESCRIPTORS_H

#include "base.h"

enum { DESCRIPTORS_MAX = 1 << 18 };

enum mark {
    DESCRIPTOR_UNKNOWN,
    DESCRIPTOR_IGNORED, /* not TCP, or libcurl's */
    DESCRIPTOR_NEW,     /* a TCP socket that has not yet connected */
    DESCRIPTOR_DIALLED, /* its connection is known, and has nothing more to tell */
    DESCRIPTOR_WATCHED,
    DESCRIPTOR_BROKEN, /* watched, and shut down for a refusal: a real write would raise SIGPIPE */
};

extern _Atomic uint8_t descriptor_marks[DESCRIPTORS_MAX];

static inline enum mark descriptor_get(int fd)
{
    return (unsigned)fd < DESCRIPTORS_MAX ? LOAD(descriptor_marks[fd]) : DESCRIPTOR_IGNORED;
}

static inline void descriptor_set(int fd, enum mark mark)
{
    if ((unsigned)fd < DESCRIPTORS_MAX)
        STORE(descriptor_marks[fd], mark);
}

static inline void descriptor_replace(int fd, uint8_t from, enum mark to)
{
    if ((unsigned)fd < DESCRIPTORS_MAX)
        CAS(descriptor_marks[fd], &from, to);
}

static inline bool descriptor_is_watched(int fd)
{
    return UNLIKELY(descriptor_get(fd) >= DESCRIPTOR_WATCHED);
}

#endif
