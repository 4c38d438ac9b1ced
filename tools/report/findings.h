/* Bad habits that a log shows, each with how often it was seen and its worst example. */
#ifndef RETRYCAP_REPORT_FINDINGS_H
#define RETRYCAP_REPORT_FINDINGS_H

#include "story.h"

/* Gravest first. */
enum finding_kind {
    FINDING_UNSAFE_WRITE,
    FINDING_KEY_CHANGED,
    FINDING_LISTENER,
    FINDING_FUTILE,
    FINDING_RETRY_AFTER,
    FINDING_STARVED,
    FINDING_NO_BACKOFF,
    FINDING_LOCKSTEP,
    FINDING_RISING,
    FINDING_COUNT
};

/* What one call, or one moment, adds to a finding. */
struct evidence {
    uint64_t retries;
    double before; /* the wait asked for, or the earlier rate: see evidence.c */
    double after;  /* the wait taken, or the later rate */
    struct cause cause;
};

struct finding {
    uint64_t retries; /* 0: not found */
    uint64_t cases;
    struct evidence worst;
    struct event example; /* an attempt of the worst case */
    struct event culprit; /* FINDING_STARVED: the deepest retry that had been paid for by then */
    double span_ms;       /* FINDING_RISING: over which each rate is taken */
};

void finding_add(struct finding *finding, const struct evidence *evidence,
                 const struct event *example);

/* Watches the records of one series for the findings that need no other series. */
struct habits {
    struct evidence seen[FINDING_COUNT];
    uint64_t last_ns;     /* when the last attempt ended */
    uint64_t asked_at_ns; /* when the server last replied, and the wait that it asked for */
    uint64_t asked_ns;
    uint64_t pauses;
    uint64_t hasty_pauses;
    uint64_t shortest_ns;
    uint64_t longest_ns;
    double paused_ms;
};

/* Returns how long the program itself paused before this retry; 0 if that is not known. */
uint64_t habits_add(struct habits *habits, const struct event *event);

/* Adds what was seen to the findings, and clears `habits`. */
void habits_end(struct habits *habits, const struct story *story,
                struct finding findings[FINDING_COUNT]);

#endif
