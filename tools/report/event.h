/* One line of the log, checked and compact. Its texts are printable ASCII, whatever the line held.
 * Only the first `size` bytes of an event matter, and only those are stored. */
#ifndef RETRYCAP_REPORT_EVENT_H
#define RETRYCAP_REPORT_EVENT_H

#include "ledger.h"
#include "timestamp.h"

#include <string.h>

enum event_type { EVENT_ATTEMPT, EVENT_SUMMARY, EVENT_EXIT, EVENT_TYPE_COUNT };

enum event_text {
    TEXT_PROGRAM,
    TEXT_HOST,
    TEXT_METHOD,
    TEXT_PATH,
    TEXT_JOB, /* one for each job layer */
    TEXT_COUNT = TEXT_JOB + JOB_LAYERS_MAX
};

/* Three bytes for each byte of the longest text that the shim logs. */
enum { EVENT_TEXT_MAX = 3 * URL_PATH_SIZE, EVENT_TEXTS_SIZE = 1536 };

struct logged_attempt {
    uint64_t call;
    uint64_t step;
    uint64_t waited_ns;
    uint64_t retry_after_ns;
    uint32_t series;
    uint32_t depth;
    uint32_t count;
    uint32_t inner_retries[LAYER_JOB]; /* by enum layer */
    uint32_t job_retries[JOB_LAYERS_MAX];
    uint16_t status;
    uint8_t job_count;
    uint8_t job_layer;
    uint8_t layer;
    uint8_t decision;
    uint8_t reason;
    uint8_t payer;
    uint8_t outcome;
    uint8_t error;
    bool amends;
    bool unsafe;
    bool futile;
    bool key_changed;
    bool listener;
};

struct event {
    uint64_t time_ns; /* since 1970 */
    uint64_t run;
    uint64_t duration_ns;
    uint64_t span_ns;
    union {
        struct logged_attempt attempt;
        struct {
            int64_t totals[TOTAL_COUNT];
            uint64_t lost_records;
        } summary;
        uint32_t exit_status;
    };
    uint16_t port;
    uint16_t size;
    uint8_t type;
    uint8_t kind;
    uint16_t text_at[TEXT_COUNT];
    char texts[EVENT_TEXTS_SIZE];
};

enum line { LINE_RECORD, LINE_TORN, LINE_FOREIGN, LINE_BAD_FIELD, LINE_NEWER };

struct json_reader;

struct event_parser {
    struct json_reader *json;
    const char *bad_field; /* after LINE_BAD_FIELD */
    uint64_t version;      /* after LINE_NEWER */
    struct minute minute;
};

void event_parser_open(struct event_parser *parser);
void event_parser_close(struct event_parser *parser);
enum line event_parse(struct event_parser *parser, const char *line, size_t length,
                      struct event *event);

/* "" if the line had none. */
static inline const char *event_text(const struct event *event, unsigned text)
{
    return event->texts + event->text_at[text];
}

static inline void event_copy(struct event *to, const struct event *from)
{
    memcpy(to, from, from->size);
}

/* When the first of its attempts, its summary's span or its run began. */
static inline uint64_t event_began_ns(const struct event *event)
{
    uint64_t each_ns = event->duration_ns;
    if (event->type == EVENT_ATTEMPT && event->attempt.count > 1)
        each_ns /= event->attempt.count;
    return excess(event->time_ns, event->span_ns + each_ns);
}

static inline bool event_is_retry(const struct event *event)
{
    return event->type == EVENT_ATTEMPT && event->attempt.depth && !event->attempt.amends;
}

/* In observe mode, what would be refused is sent. */
static inline bool event_was_sent(const struct event *event)
{
    return event->attempt.decision != DECISION_REFUSED;
}

#endif
