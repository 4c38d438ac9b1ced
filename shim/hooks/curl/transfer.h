/* What the shim keeps for an easy handle. libcurl cannot say what a handle will send, so the
 * options that decide it are shadowed. */
#ifndef RETRYCAP_CURL_TRANSFER_H
#define RETRYCAP_CURL_TRANSFER_H

#include "api.h"
#include "http.h"
#include "registry.h"

enum { URL_KEPT = 255, IDENTIFYING_OPTIONS = 28 };

union option_value {
    long number;
    curl_off_t offset;
    void *pointer;
    void (*function)(void);
};

struct body {
    uint64_t hash; /* of as much as can be seen */
    bool known;    /* none of it comes from a callback or a file */
};

/* The last URL that was set, which the attempt is aimed at. It outlives curl_easy_reset(): most
 * programs then set the same one again, or another on the same origin. */
struct last_url {
    bool aimed; /* it names a host */
    bool is_http;
    bool whole;            /* all of it is in `text` */
    uint8_t origin_length; /* with the slash after it; 0 if it has none or is too long */
    uint16_t port;
    uint64_t identity;
    char text[URL_KEPT];
};

struct shadow {
    bool has_url;
    bool described; /* the facts are up to date, and depend on nothing that the program owns */
    bool has_custom_method;
    bool uploads; /* some versions keep CURLOPT_UPLOAD apart from the method */
    bool connect_only;
    enum method {
        METHOD_GET,
        METHOD_HEAD,
        METHOD_PUT,
        METHOD_POST,
        METHOD_FORM,
        METHOD_MIME
    } method;
    uint16_t port;
    CURLU *url_handle;

    /* Parts of the identity. */
    uint64_t options_identity; /* the sum of `options` */
    uint64_t options[IDENTIFYING_OPTIONS];
    const struct curl_slist *headers;

    const char *fields;
    curl_off_t fields_size; /* -1: up to the NUL */
    curl_off_t upload_size;
    struct body copied_body; /* fields or parts that libcurl has copied */
    const struct curl_httppost *form;
    const curl_mime *mime;

    /* The program's own values of options that the shim sets too. */
    char *error_buffer;
    long timeout_ms;
    long protocols;
    char *protocols_text; /* owned; set after `protocols` */
    curl_prereq_callback prereq;
    void *prereq_data;
    curl_sockopt_callback sockopt;
    void *sockopt_data;
};

/* A ring of the transfers that wait in one multi handle. */
struct link {
    struct link *previous, *next;
};

static inline void link_remove(struct link *link)
{
    if (!link->next)
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->next = NULL;
}

struct transfer {
    struct link waiting; /* first, so that a link is its transfer */
    CURL *easy;
    const struct library *curl;
    enum phase { PHASE_IDLE, PHASE_EASY, PHASE_MULTI } phase;
    enum standing {
        STANDING_UNWATCHED,
        STANDING_UNJUDGED, /* in a multi handle that has not yet been driven */
        STANDING_SENT,
        STANDING_REFUSED,
        STANDING_RESEND_REFUSED,
    } standing;
    bool barred;      /* its protocol list is empty, and must be put back */
    bool hurried;     /* its time-out is shorter by the time that it was held back */
    bool sees_sends;  /* this libcurl has CURLOPT_PREREQFUNCTION */
    bool dialled;     /* it has opened a socket */
    bool undelivered; /* its connection was already closed when it sent */
    uint32_t sends;
    long redirects;
    uint64_t touches;         /* differs between handles, and after any setopt */
    uint64_t failed_identity; /* of its last attempt, unless that succeeded */
    struct shadow shadow;
    struct last_url url;
    struct method_notes method; /* this outlives a reset too */
    struct attempt attempt;
};

extern struct registry transfers;

static inline struct transfer *transfer_find(const CURL *easy)
{
    return registry_get(&transfers, easy);
}

/* transfer.c: the story of one attempt. Ending returns the code that the program is to see. */
void transfer_begin(struct transfer *transfer, enum phase phase);
void transfer_judge(struct transfer *transfer);
CURLcode transfer_end(struct transfer *transfer, CURLcode code);
void transfer_abandon(struct transfer *transfer);
void transfer_reconsider(struct transfer *transfer);
bool transfer_may_start(struct transfer *transfer);

/* options.c. shadow_option() follows a setopt that libcurl has answered with `code`. */
void shadow_reset(struct shadow *shadow);
void shadow_url(struct transfer *transfer, const char *url);
void shadow_option(struct transfer *transfer, CURLoption option, union option_value value,
                   CURLcode code);

/* request.c. request_describe() fills in the facts; false if there is nothing to watch. */
void request_set_url(struct transfer *transfer, const char *url);
void request_aim_port(struct transfer *transfer);
void request_set_custom_method(struct transfer *transfer, const char *method);
struct body fields_body(const char *fields, curl_off_t size);
bool request_describe(struct transfer *transfer);

/* mime.c */
struct body mime_body(const curl_mime *mime);
struct body form_body(const struct curl_httppost *form);

/* outcome.c */
bool is_plain_success(const struct transfer *transfer, CURLcode code);
struct result outcome_of_code(const struct transfer *transfer, CURLcode code);
struct result outcome_of_abandonment(const struct transfer *transfer);

/* callbacks.c. The shim's callbacks call the program's, which stay in the shadow. */
void callbacks_install(struct transfer *transfer);
void callbacks_restore(const struct transfer *transfer, CURL *easy);
bool callbacks_intercept(struct transfer *transfer, CURLoption option, union option_value value);

/* refusal.c */
void refusal_bar(struct transfer *transfer);
void refusal_lift(const struct transfer *transfer, CURL *easy);
CURLcode refusal_report(const struct transfer *transfer);

#endif
