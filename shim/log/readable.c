/* The log for people: a line on standard error for each refusal and failed retry, within a rate. */
#include "parts.h"

enum { LINES_PER_MINUTE = 60, LINES_AT_ONCE = 20, LINE_SIZE = 1536 };

static void finish(struct text *line, const struct log *log)
{
    text_add_char(line, '\n');
    if (!sink_stderr(line))
        ADD(log->budget->lost_records, 1);
}

static void add_subject(struct text *line, const struct record *record)
{
    const struct verdict *verdict = &record->verdict;
    const struct subject *subject = &record->subject;
    if (verdict->depth) {
        text_add(line, layer_words[verdict->layer]);
        text_add(line, " retry ");
        text_add_number(line, verdict->depth);
        text_add(line, " of ");
    }
    bool request = subject->place.kind == KIND_REQUEST;
    text_add_foreign(line, request ? subject->method : "connect to", METHOD_SIZE);
    text_add_char(line, ' ');
    text_add_destination(line, subject->place.host, HOST_SIZE, subject->place.port);
    text_add_foreign(line, subject->path, URL_PATH_SIZE);
    if (verdict->layer == LAYER_JOB) {
        const struct job_layer *job = &verdict->layers.jobs[verdict->job_layer];
        text_add(line, ", run again by ");
        text_add_foreign(line, job->program, sizeof job->program);
        text_add_char(line, ',');
    }
}

static void add_fate(struct text *line, const struct record *record)
{
    if (record->verdict.decision != DECISION_SENT) {
        text_add(line, record->verdict.decision == DECISION_REFUSED ? " refused: "
                                                                    : " would be refused: ");
        explain_cause(line, &record->verdict);
        if (record->verdict.listener)
            text_add(line,
                     " (this process listens on TCP, so refusing it takes sockets = enforce)");
        return;
    }
    text_add(line, " failed: ");
    if (record->result.error == ERROR_STATUS) {
        text_add(line, "status ");
        text_add_number(line, record->result.status);
    }
    for (const char *letter = error_words[record->result.error]; *letter; letter++)
        text_add_char(line, (char)(*letter == '_' ? ' ' : *letter));
    if (record->verdict.unsafe)
        text_add(line, "; the write may have been applied twice");
}

void readable_attempt(const struct log *log, const struct record *record, uint64_t now_ns)
{
    struct ledger *ledger = &log->run->ledger;
    bucket_start(&ledger->lines, terms_of(LINES_PER_MINUTE, LINES_AT_ONCE), now_ns);
    if (!bucket_take(&ledger->lines, TOKEN, 0, now_ns)) {
        ADD(ledger->lines_held_back, 1);
        return;
    }

    char buffer[LINE_SIZE];
    struct text line = text_in(buffer, sizeof buffer);
    text_add(&line, "retrycap: ");
    text_add_foreign(&line, record->program, PROGRAM_SIZE);
    text_add_char(&line, '[');
    text_add_number(&line, record->pid);
    text_add(&line, "]: ");
    add_subject(&line, record);
    add_fate(&line, record);
    uint64_t held_back = SWAP(ledger->lines_held_back, 0);
    if (held_back) {
        text_add(&line, " (");
        text_add_number(&line, (int64_t)held_back);
        text_add(&line, " earlier lines not shown)");
    }
    finish(&line, log);
}
