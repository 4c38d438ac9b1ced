/* Any bytes are safe as a URL, a header's name or any header's value. */
#include "http.h"

#include <stdlib.h>
#include <string.h>

#define TWO_YEARS_NS (MINUTE_NS * 60 * 24 * 730)

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void read_url(struct slice text)
{
    struct url url;
    if (url_parse(text, &url) &&
        (url.origin_length > text.length || url.host.bytes < text.bytes ||
         url.host.bytes + url.host.length > text.bytes + url.origin_length))
        abort();
}

static void read_request(struct slice text)
{
    static const char *const names[] = {"authorization", "amz-sdk-request", "idempotency-key",
                                        "x-stainless-retry-count"};
    struct attempt attempt = {0};
    header_named(text);
    request_note_method(&attempt, text);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        request_note_header(&attempt.facts,
                            header_named((struct slice){names[i], strlen(names[i])}), text, 0);
}

/* The first line is the value, and the rest is the server's date. */
static void read_reply(struct slice text)
{
    const char *end = memchr(text.bytes, '\n', text.length);
    struct slice value = {text.bytes, end ? (size_t)(end - text.bytes) : text.length};
    struct slice date = {text.bytes + value.length, text.length - value.length};
    for (size_t i = 0; i < REPLY_HEADERS; i++) {
        struct reply_notes notes = {0};
        reply_note_header(&notes, known_headers[i].header, value);
        reply_note_header(&notes, HEADER_DATE, date);
        if (reply_finish(&notes, 1800000000 * SECOND_NS + 1)->retry_after_ns > TWO_YEARS_NS)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct slice text = {(const char *)bytes, length};
    read_url(text);
    read_request(text);
    read_reply(text);
    return 0;
}
