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
    struct facts facts = {0};
    const struct known_header *header = header_of(text);
    if (header && header_value(header, text).length >= text.length)
        abort();
    for (size_t i = 0; i < KNOWN_HEADERS; i++)
        request_note_header(&facts, &known_headers[i], text, 0);
}

/* The first line is the value, and the rest is the server's date. */
static void read_reply(struct slice text)
{
    const char *end = memchr(text.bytes, '\n', text.length);
    struct slice value = {text.bytes, end ? (size_t)(end - text.bytes) : text.length};
    struct slice date = {text.bytes + value.length, text.length - value.length};
    for (enum header header = HEADER_RETRY_AFTER; header <= HEADER_DATE; header++) {
        struct reply_notes notes = {0};
        reply_note_header(&notes, header, value);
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
