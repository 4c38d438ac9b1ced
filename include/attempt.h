/* One attempt: what a hook says of it, what the core decides, and how it ends. */
#ifndef RETRYCAP_ATTEMPT_H
#define RETRYCAP_ATTEMPT_H

#include "settings.h"

enum { METHOD_SIZE = 16, URL_PATH_SIZE = 200, PROGRAM_SIZE = 32, JOB_LAYERS_MAX = 5 };

enum kind { KIND_REQUEST, KIND_CONNECT, KIND_COUNT };

/* Inner to outer. The values match enum owner. */
enum layer { LAYER_NONE, LAYER_TRANSPORT, LAYER_CLIENT, LAYER_APP, LAYER_JOB, LAYER_COUNT };

enum decision { DECISION_SENT, DECISION_REFUSED, DECISION_WOULD_REFUSE, DECISION_COUNT };

enum reason {
    REASON_NONE,
    REASON_DEADLINE,
    REASON_RUN_ALLOWANCE,
    REASON_MAX_ATTEMPTS,
    REASON_PERMANENT,
    REASON_UNSAFE_WRITE,
    REASON_NOT_OWNER,
    REASON_INNER_LAYER,
    REASON_BREAKER,
    REASON_RETRY_AFTER,
    REASON_BUDGET,
    REASON_COUNT
};

enum payer {
    PAYER_NONE,
    PAYER_BANK, /* a free repeat, which is a first attempt */
    PAYER_EARNED,
    PAYER_BUCKET,
    PAYER_PROBE,
    PAYER_CONNECT, /* its connect() was already charged */
    PAYER_FREE,    /* libcurl's first re-send of a first attempt */
    PAYER_COUNT
};

enum outcome {
    OUTCOME_NONE,    /* refused, so there is none */
    OUTCOME_UNKNOWN, /* says nothing of the server: cancelled, or failed on this machine */
    OUTCOME_SUCCESS,
    OUTCOME_ANSWER,
    OUTCOME_FALLBACK, /* a failed connect that another address made good */
    OUTCOME_TRANSIENT,
    OUTCOME_THROTTLED,
    OUTCOME_AMBIGUOUS,
    OUTCOME_PERMANENT,
    OUTCOME_COUNT
};

enum error_type {
    ERROR_NONE,
    ERROR_STATUS,
    ERROR_REFUSED,
    ERROR_UNREACHABLE,
    ERROR_RESET,
    ERROR_TIMEOUT,
    ERROR_DNS,
    ERROR_TLS,
    ERROR_CERTIFICATE,
    ERROR_LOST_REPLY,
    ERROR_ABANDONED,
    ERROR_SHORT_CONNECTION,
    ERROR_PROTOCOL,
    ERROR_COUNT
};

/* The words that the log, and whatever reads it, use for the values above. A value with no word
 * has "". */
extern const char *const kind_words[KIND_COUNT];
extern const char *const layer_words[LAYER_COUNT];
extern const char *const decision_words[DECISION_COUNT];
extern const char *const reason_words[REASON_COUNT];
extern const char *const payer_words[PAYER_COUNT];
extern const char *const outcome_words[OUTCOME_COUNT];
extern const char *const error_words[ERROR_COUNT];

/* A destination. Requests and bare connections to one host and port are two destinations. */
struct place {
    char host[HOST_SIZE];
    uint16_t port;
    uint8_t kind;
};

/* What an attempt is at, for people. The path is the start of what follows the host, query
 * and all: it is redacted only when it is logged. */
struct subject {
    struct place place;
    char method[METHOD_SIZE];
    char path[URL_PATH_SIZE];
};

/* What a hook knows of an attempt before it is made. */
struct facts {
    uint64_t identity;         /* equal for attempts at one call; not yet salted */
    uint32_t idempotency_key;  /* a hash; 0: none */
    uint16_t declared_retries; /* by the request's own retry counter */
    bool write;                /* POST or PATCH */
    bool same_handle;          /* this libcurl handle's last attempt was at this call too */
    bool prepaid;              /* the connect() that carries it was charged as a retry */
    bool observe_only;         /* it may be somebody else's request */
    bool listener;             /* it is so because its process listens on TCP */
};

struct job_layer {
    char program[16];
    uint32_t retries;
};

/* Retries so far, sent or not, this one included. */
struct layer_counts {
    uint32_t inner[LAYER_JOB]; /* by enum layer */
    uint32_t job_count;
    struct job_layer jobs[JOB_LAYERS_MAX]; /* inner to outer */
};

struct verdict {
    enum decision decision;
    enum reason reason;
    enum payer payer;
    enum layer layer;
    uint32_t job_layer; /* for LAYER_JOB, an index into layers.jobs */
    uint32_t series;    /* the id that this attempt shares with those it repeats; 0: none */
    uint32_t depth;
    uint32_t refusals; /* in this series, this one included */
    uint32_t tokens_milli;
    int repeats_errno; /* of the failure that a refused connect() repeats */
    bool unsafe;
    bool futile;
    bool key_changed;
    bool listener;
    uint64_t waited_ns;
    uint64_t retry_in_ns; /* when a refused attempt may have a chance; NEVER: give up */
    struct layer_counts layers;
};

struct result {
    enum outcome outcome;
    enum error_type error;
    uint16_t status;
    uint16_t error_number;   /* a connect's errno */
    bool provisional;        /* a success that may be taken back, or a failure to be re-sent */
    uint64_t retry_after_ns; /* 0: the server named no time */
};

static inline bool outcome_is_good(enum outcome outcome)
{
    return outcome == OUTCOME_SUCCESS || outcome == OUTCOME_ANSWER;
}

static inline bool outcome_is_failure(enum outcome outcome)
{
    return outcome >= OUTCOME_TRANSIENT;
}

#endif
