/* The one table of settings. It yields each INI key, variable, flag and default, the help, and the
 * reference page. A user of it defines the columns that it wants, so no help reaches the shim.
 *
 *     KEY(ID, name, where it is stored, its values, default, placeholder in help, meaning)
 *
 * POLICY keys may stand in any section, GENERAL ones in [retrycap] alone. The words of a CHOICE are
 * in the order of its enum. An _OR range has a word for one more value. */
#ifndef RETRYCAP_CONFIG_KEYS_H
#define RETRYCAP_CONFIG_KEYS_H

#include "settings.h"

#define HOUR_NS (60 * MINUTE_NS)
#define DURATION_MAX_NS (1000 * HOUR_NS)

/* 408, 429 and 500-599. */
#define USUAL_FAILURES \
    { \
        { \
            [6] = UINT64_C(1) << (408 % 64) | UINT64_C(1) << (429 % 64), \
            [7] = ~UINT64_C(0) << (500 % 64), [8] = ~UINT64_C(0), \
            [9] = ~(~UINT64_C(0) << (600 % 64)) \
        } \
    }

/* clang-format off */
#define CONFIG_KEYS(KEY) \
    KEY(MODE, "mode", POLICY(mode), CHOICE("off observe enforce"), MODE_ENFORCE, "MODE", \
        "`observe` logs what `enforce` would refuse, and changes nothing") \
    KEY(RETRIES_PER_MINUTE, "retries_per_minute", POLICY(retries_per_minute), \
        NUMBER(0, RATE_MAX), 60, "N", \
        "how fast the bucket refills; 0, with the default `burst`, allows no retry") \
    KEY(BURST, "burst", POLICY(burst), NUMBER(0, RATE_MAX), 60, "N", \
        "how many retries the bucket holds") \
    KEY(RETRY_RATIO, "retry_ratio", POLICY(retry_ratio_milli), RATIO, 100, "RATIO", \
        "the part of a retry that a successful first attempt earns its destination") \
    KEY(FREE_REPEATS, "free_repeats", POLICY(free_repeats), NUMBER_OR("off", 0, 0, 1000), 3, "N", \
        "repeats of a call that each of its successes lets pass as first attempts") \
    KEY(PROBE_INTERVAL, "probe_interval", POLICY(probe_interval_ns), DURATION_OR("off", 0), \
        10 * SECOND_NS, "DURATION", \
        "a destination left alone this long gets one attempt, even from an empty bucket") \
    KEY(WINDOW, "window", POLICY(window_ns), DURATION(MS_NS), 5 * MINUTE_NS, "DURATION", \
        "how long a failure is remembered") \
    KEY(MATCH, "match", POLICY(match), CHOICE("exact path"), MATCH_EXACT, "HOW", \
        "`path` ignores query and body, for loops whose requests drift") \
    KEY(LOG, "log", GENERAL(log), LOG_TARGET, LOG_STDERR, "PATH", \
        "`stderr` gets readable lines, a file gets JSON Lines") \
    KEY(BUDGET, "budget", GENERAL(budget), NAME, "", "NAME", \
        "this user's processes that give one name share one budget") \
    KEY(STATE_DIR, "state_dir", GENERAL(state_dir), FOLDER, "", "FOLDER", \
        "where shared budgets live; `auto` is a folder per user in /dev/shm") \
    KEY(OWNER, "owner", POLICY(owner), CHOICE("auto transport client app job any"), OWNER_AUTO, \
        "LAYER", \
        "the one layer that may retry; `auto` makes layers add, `any` lets them multiply") \
    KEY(MAX_ATTEMPTS, "max_attempts", POLICY(max_attempts), \
        NUMBER_OR("unlimited", NO_LIMIT, 1, RATE_MAX), NO_LIMIT, "N", \
        "attempts sent per call, across all layers") \
    KEY(RUN_ALLOWANCE, "run_allowance", GENERAL(run_allowance), \
        NUMBER_OR("unlimited", NO_LIMIT, 0, 1000000000), NO_LIMIT, "N", \
        "retries in the whole run, never refilled") \
    KEY(DEADLINE, "deadline", GENERAL(deadline_ns), DURATION_OR("none", NEVER), NEVER, "DURATION", \
        "no retry later than this after the start of the run, in any child") \
    KEY(RETRY_AFTER, "retry_after", POLICY(retry_after), CHOICE("honor ignore"), \
        RETRY_AFTER_HONOR, "HOW", \
        "`honor` holds back or refuses a retry that comes before the server's time") \
    KEY(MAX_WAIT, "max_wait", POLICY(max_wait_ns), DURATION(0), 10 * SECOND_NS, "DURATION", \
        "the longest wait that is added to a blocking call") \
    KEY(BACKOFF, "backoff", POLICY(backoff), BACKOFF, {0}, "BASE..CAP", \
        "a growing random wait before each retry, less what the caller already waited") \
    KEY(PERMANENT, "permanent", POLICY(permanent), CHOICE("budget refuse"), TREAT_BUDGET, "HOW", \
        "what becomes of a retry after a failure that cannot change") \
    KEY(UNSAFE_WRITES, "unsafe_writes", POLICY(unsafe_writes), CHOICE("budget refuse"), \
        TREAT_BUDGET, "HOW", \
        "what becomes of a retry that could apply a POST or PATCH twice") \
    KEY(FAILURE_STATUSES, "failure_statuses", POLICY(failure_statuses), STATUSES, USUAL_FAILURES, \
        "LIST", \
        "statuses that are failures even when the program receives them as replies") \
    KEY(SOCKETS, "sockets", POLICY(sockets), CHOICE("auto enforce observe off"), SOCKETS_AUTO, \
        "MODE", \
        "HTTP outside libcurl; `auto` enforces, but in a process that listens on TCP it " \
        "refuses only requests that declare themselves retries") \
    KEY(SHORT_CONNECTION, "short_connection", POLICY(short_connection_ns), DURATION_OR("off", 0), \
        0, "DURATION", \
        "a connection that the peer ends sooner than this is a failure") \
    KEY(BREAKER, "breaker", POLICY(breaker), NUMBER_OR("off", 0, 0, RATE_MAX), 0, "N", \
        "after this many failures in a row a destination fails fast, first attempts too, " \
        "but for probes") \
    KEY(STRICT, "strict", PRESET, SWITCH, false, "", \
        "presets `max_attempts = 3`, `permanent = refuse`, `unsafe_writes = refuse` and " \
        "`backoff = 100ms..10s`; a key set beside it wins")
/* clang-format on */

#endif
