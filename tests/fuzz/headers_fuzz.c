/* Any bytes are safe as a URL, a header's name or any header's value. */
#include "http.h"

#include <stdlib.h>
#include <string.h>

#define TWO_YEARS_NS (MINUTE_NS * 60 * 24 * 730)

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void read_url(struct span text)
{
    struct url url;
    if (url_parse(text, &url) &&
        (url.origin_length > span_length(text) || url.host.start < text.start ||
         url.host.start + span_length(url.host) > text.start + url.origin_length))
        abort();
}

static void read_request(struct span text)
{
    struct facts facts = {0};
    const struct known_header *header = request_header_of(text);
    reply_header_of(text);
    if (header && span_length(header_value(header, text)) > span_length(text))
        abort();
    for (size_t i = 0; i < KNOWN_HEADERS; i++)
        request_note_header(&facts, &known_headers[i], text, span_length(text) % 2);
}

/* The first line is the value, and the rest is the server's date. */
static void read_reply(struct span text)
{
    const char *end = memchr(text.start, '\n', span_length(text));
    struct span value = span_at(text.start, end ? (size_t)(end - text.start) : span_length(text));
    struct span date =
        span_at(text.start + span_length(value), span_length(text) - span_length(value));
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
    struct span text = span_at((const char *)bytes, length);
    read_url(text);
    read_request(text);
    read_reply(text);
    return 0;
}
