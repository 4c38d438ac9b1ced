/* The report's sentences, which the terminal, the page and the JSON share. */
#ifndef RETRYCAP_REPORT_EXPLAIN_H
#define RETRYCAP_REPORT_EXPLAIN_H

#include "phrase.h"
#include "report.h"

enum severity {
    SEVERITY_UNSEEN,
    SEVERITY_CALM,
    SEVERITY_FAILURES,
    SEVERITY_RETRIES,
    SEVERITY_STORM,
    SEVERITY_COUNT
};

struct summary {
    enum severity severity;
    struct phrase headline; /* what failed */
    struct phrase detail;   /* which layer multiplied it, and what it cost */
};

struct finding_words {
    const char *id;
    const char *title;
    struct phrase (*evidence)(const struct finding *finding);
};

extern const char *const severity_words[SEVERITY_COUNT];
extern const struct finding_words finding_words[FINDING_COUNT];

void explain_verdict(const struct report *report, struct summary *summary);
struct phrase explain_prediction(const struct report *report);

/* Calls `take` with each sentence on where this log is not whole. */
void explain_gaps(const struct report *report, void (*take)(void *context, const char *sentence),
                  void *context);

/* What no log can tell. Ends in NULL. */
extern const char *const blind_spots[];

#endif
