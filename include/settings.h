/* Settings as the rest of the code uses them: validated, with defaults and presets applied.
 * config.h says how they are read. */
#ifndef RETRYCAP_SETTINGS_H
#define RETRYCAP_SETTINGS_H

#include "base.h"

enum {
    HOST_SIZE = 128, /* longer host names are cut in the log, but hashed and matched whole */
    NAME_SIZE = 64,
    FILE_PATH_SIZE = 1024,
    SECTIONS_MAX = 256,
    RATE_MAX = 1000000, /* of retries_per_minute and burst */
    STATUS_LIMIT = 640,
};

enum mode { MODE_OFF, MODE_OBSERVE, MODE_ENFORCE }; /* mildest first */
enum match { MATCH_EXACT, MATCH_PATH };
enum owner { OWNER_AUTO, OWNER_TRANSPORT, OWNER_CLIENT, OWNER_APP, OWNER_JOB, OWNER_ANY };
enum retry_after { RETRY_AFTER_HONOR, RETRY_AFTER_IGNORE };
enum treatment { TREAT_BUDGET, TREAT_REFUSE };
enum sockets { SOCKETS_AUTO, SOCKETS_ENFORCE, SOCKETS_OBSERVE, SOCKETS_OFF };
enum log_target { LOG_STDERR, LOG_FILE, LOG_OFF };

struct backoff {
    uint64_t base_ns; /* 0: off */
    uint64_t cap_ns;
};

struct status_set {
    uint64_t bits[STATUS_LIMIT / 64];
};

/* Everything that a [destination] section may override. */
struct policy {
    enum mode mode;
    uint32_t retries_per_minute;
    uint32_t burst;
    uint32_t retry_ratio_milli;
    uint32_t free_repeats;
    uint32_t max_attempts; /* or NO_LIMIT */
    uint32_t breaker;      /* 0: off */
    enum match match;
    enum owner owner;
    enum retry_after retry_after;
    enum treatment permanent;
    enum treatment unsafe_writes;
    enum sockets sockets;
    uint64_t probe_interval_ns; /* 0: no probes */
    uint64_t window_ns;
    uint64_t max_wait_ns;
    uint64_t short_connection_ns; /* 0: off */
    struct backoff backoff;
    struct status_set failure_statuses;
};

struct section {
    char name[NAME_SIZE];
    char host[HOST_SIZE]; /* a lower-case glob, without brackets or port */
    uint16_t port;        /* 0: any */
    bool own_budget;      /* it sets retries_per_minute or burst */
    struct policy policy; /* the general policy, with this section's keys on top */
};

struct settings {
    struct policy general;
    bool terms_given; /* retries_per_minute or burst was set, not left at its default */
    enum log_target log;
    uint32_t run_allowance; /* or NO_LIMIT */
    uint64_t deadline_ns;   /* or NEVER */
    size_t section_count;
    char budget[NAME_SIZE];         /* empty: none */
    char log_path[FILE_PATH_SIZE];  /* absolute */
    char state_dir[FILE_PATH_SIZE]; /* absolute; empty: the user's folder in /dev/shm */
    struct section sections[SECTIONS_MAX];
};

/* The first section, in the file's order, whose glob and port match; or NULL. `host` is in any
 * letter case, has no brackets and need not end in a NUL. Safe in a signal handler. */
const struct section *settings_section(const struct settings *settings, const char *host,
                                       size_t host_length, uint16_t port);

static inline bool status_set_has(const struct status_set *set, unsigned status)
{
    return status < STATUS_LIMIT && (set->bits[status / 64] >> (status % 64) & 1);
}

#endif
