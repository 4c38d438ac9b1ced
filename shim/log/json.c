/* Writes records as JSON Lines. A record may come from shared memory, so no value is trusted. */
#include "parts.h"

#include "calendar.h"
#include "clock.h"
#include "sys.h"
#include "version.h"

#include <errno.h>

/* Room for the longest record, with every byte of every string escaped. */
enum { LINE_SIZE = 2560 };

#define WORD(words, value) ((size_t)(value) < COUNT_OF(words) ? (words)[value] : "")

static void add_name(struct text *line, const char *name)
{
    text_add(line, line->bytes[line->length - 1] == '{' ? "\"" : ",\"");
    text_add(line, name);
    text_add(line, "\":");
}

static void add_string(struct text *line, const char *name, const char *bytes, size_t limit)
{
    add_name(line, name);
    text_add_char(line, '"');
    for (size_t i = 0; i < limit && bytes[i]; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\')
            text_add_char(line, '\\');
        text_add_foreign(line, bytes + i, 1);
    }
    text_add_char(line, '"');
}

static void add_word(struct text *line, const char *name, const char *word)
{
    if (*word)
        add_string(line, name, word, SIZE_MAX);
}

static void add_number(struct text *line, const char *name, int64_t number)
{
    add_name(line, name);
    text_add_number(line, number);
}

static void add_digits(struct text *line, const char *name, uint64_t number, unsigned base,
                       unsigned width)
{
    add_name(line, name);
    text_add_char(line, '"');
    text_add_digits(line, number, base, width);
    text_add_char(line, '"');
}

static void add_ms(struct text *line, const char *name, uint64_t duration_ns)
{
    add_name(line, name);
    text_add_thousandths(line, duration_ns / 1000);
}

static void add_flag(struct text *line, const char *name, const bool *flag)
{
    if (!*(const unsigned char *)flag)
        return;
    add_name(line, name);
    text_add(line, "true");
}

static void begin(struct text *line, const struct log *log, const char *event, uint64_t wall_ns,
                  uint32_t pid, const char *program)
{
    text_add_char(line, '{');
    add_number(line, "v", LOG_VERSION);
    add_name(line, "time");
    text_add_char(line, '"');
    text_add_timestamp(line, wall_ns);
    text_add_char(line, '"');
    add_digits(line, "run", log->run->run.id, 16, 16);
    add_word(line, "event", event);
    add_number(line, "process.pid", pid);
    add_string(line, "process.executable.name", program, PROGRAM_SIZE);
}

static bool finish(struct text *line, const struct log *log)
{
    text_add(line, "}\n");
    if (line->bytes[line->length - 1] == '\n' && sink_file(log->settings->log_path, line))
        return true;
    ADD(log->budget->lost_records, 1);
    return false;
}

static void add_place(struct text *line, const struct place *place)
{
    add_string(line, "server.address", place->host, HOST_SIZE);
    add_number(line, "server.port", place->port);
}

static void add_layers(struct text *line, const struct verdict *verdict)
{
    const struct layer_counts *counts = &verdict->layers;
    add_word(line, "layer", WORD(layer_words, verdict->layer));
    add_name(line, "layers");
    text_add_char(line, '{');
    for (enum layer layer = LAYER_TRANSPORT; layer < LAYER_JOB; layer++)
        if (counts->inner[layer])
            add_number(line, layer_words[layer], counts->inner[layer]);
    if (counts->job_count)
        add_name(line, "job");
    for (size_t job = 0; job < min_u64(counts->job_count, JOB_LAYERS_MAX); job++) {
        text_add(line, job ? ",{" : "[{");
        add_string(line, "program", counts->jobs[job].program, sizeof counts->jobs[job].program);
        add_number(line, "retries", counts->jobs[job].retries);
        text_add_char(line, '}');
    }
    text_add(line, counts->job_count ? "]}" : "}");
    if (verdict->layer == LAYER_JOB)
        add_number(line, "job_layer", verdict->job_layer);
}

static void add_verdict(struct text *line, const struct record *record)
{
    const struct verdict *verdict = &record->verdict;
    add_digits(line, "call", record->call, 16, 16);
    if (verdict->series)
        add_digits(line, "series", verdict->series, 16, 8);
    add_number(line, "depth", verdict->depth);
    add_number(line, "step", (int64_t)record->step);
    if (verdict->layer)
        add_layers(line, verdict);
    add_word(line, "decision", WORD(decision_words, verdict->decision));
    add_word(line, "reason", WORD(reason_words, verdict->reason));
    add_word(line, "paid_by", WORD(payer_words, verdict->payer));
    add_flag(line, "unsafe", &verdict->unsafe);
    add_flag(line, "futile", &verdict->futile);
    add_flag(line, "key_changed", &verdict->key_changed);
    add_flag(line, "listener", &verdict->listener);
    if (verdict->waited_ns)
        add_ms(line, "waited_ms", verdict->waited_ns);
    add_name(line, "tokens");
    text_add_thousandths(line, verdict->tokens_milli);
}

static void add_result(struct text *line, const struct record *record)
{
    const struct result *result = &record->result;
    add_word(line, "outcome", WORD(outcome_words, result->outcome));
    add_flag(line, "amends", &record->amends);
    add_ms(line, "duration_ms", record->duration_ns);
    if (result->retry_after_ns)
        add_ms(line, "retry_after_ms", result->retry_after_ns);
    if (result->status)
        add_number(line, "http.response.status_code", result->status);
    if (result->error == ERROR_STATUS)
        add_digits(line, "error.type", result->status, 10, 1);
    else
        add_word(line, "error.type", WORD(error_words, result->error));
}

void json_attempt(const struct log *log, const struct record *record)
{
    char buffer[LINE_SIZE];
    struct text line = text_in(buffer, sizeof buffer);
    const struct subject *subject = &record->subject;
    begin(&line, log, "attempt", record->wall_ns, record->pid, record->program);
    add_verdict(&line, record);
    if (record->result.outcome)
        add_result(&line, record);
    if (record->count > 1) {
        add_number(&line, "count", record->count);
        add_ms(&line, "span_ms", record->span_ns);
    }
    add_place(&line, &subject->place);
    if (subject->place.kind == KIND_REQUEST) {
        add_string(&line, "http.request.method", subject->method, METHOD_SIZE);
        add_string(&line, "url.path", subject->path, URL_PATH_SIZE);
    }
    /* A healthy program's standard error is left alone: it may be part of captured output. */
    if (!finish(&line, log) && is_worth_a_line(&record->verdict, &record->result, record->amends))
        loss_tell(log->settings->log_path, errno, text_in(buffer, sizeof buffer));
}

void json_summary(const struct log *log, const struct place *place, const char *program,
                  const int64_t totals[TOTAL_COUNT], uint64_t span_ns)
{
    char buffer[LINE_SIZE / 2];
    struct text line = text_in(buffer, sizeof buffer);
    begin(&line, log, "summary", clock_wall_ns(), (uint32_t)syscall(SYS_getpid), program);
    add_place(&line, place);
    add_word(&line, "kind", WORD(kind_words, place->kind));
    add_ms(&line, "span_ms", span_ns);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        add_number(&line, total_words[total], totals[total]);
    if (LOAD(log->budget->lost_records))
        add_number(&line, "lost_records", (int64_t)LOAD(log->budget->lost_records));
    finish(&line, log);
}

void log_exit(const struct log *log, uint32_t pid, int status, int signal_number)
{
    if (log->settings->log != LOG_FILE)
        return;
    char buffer[LINE_SIZE / 2];
    struct text line = text_in(buffer, sizeof buffer);
    begin(&line, log, "exit", clock_wall_ns(), pid, log->program);
    add_number(&line, "status", status);
    if (signal_number)
        add_number(&line, "signal", signal_number);
    add_ms(&line, "duration_ms", excess(clock_now_ns(), log->run->run.started_ns));
    finish(&line, log);
}
