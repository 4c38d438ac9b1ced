/* Any bytes as a log, through the reader, the analysis and every form of the report. */
#include "../../tools/report/document.h"
#include "../../tools/report/reader.h"
#include "config.h"

#include <assert.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void analyse(struct report *report)
{
    survey(report);
    follow_runs(report);
    suggest(report);

    static struct settings settings;
    char buffer[1024];
    struct text problems = text_in(buffer, sizeof buffer);
    memset(&settings, 0, sizeof settings);
    bool snippet_is_valid =
        config_read(&settings, &(struct config_input){.snippet = report->snippet}, NULL, &problems);
    assert(snippet_is_valid);
    replay(report, &settings);
}

static void write_every_form(const struct report *report)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    write_json(out, report);
    fflush(out);
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    bool json_is_valid = yajl_parse(parser, (unsigned char *)text, length) == yajl_status_ok &&
                         yajl_complete_parse(parser) == yajl_status_ok;
    assert(json_is_valid);
    yajl_free(parser);

    write_document(out, &terminal_medium, report);
    write_document(out, &page_medium, report);
    fclose(out);
    assert(!memchr(text, '\033', length) && !strstr(text, "<script"));
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct report *report = report_new(size % 2);
    struct reader reader;
    reader_open(&reader, report_add, report);
    size_t taken = reader_feed(&reader, (const char *)bytes, size, true);
    assert(taken <= size && reader.records == report->records);
    reader_close(&reader);
    if (report->records) {
        analyse(report);
        write_every_form(report);
    }
    report_free(report);
    return 0;
}
