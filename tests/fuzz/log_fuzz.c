/* Any bytes as a log, through the reader alone, which is far quicker than a whole report. Where the
 * bytes are cut into two reads must make no difference. */
#include "../../tools/report/reader.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

struct reading {
    uint64_t lines, records, skipped, time_sum_ns;
};

static void take(void *context, const struct event *event)
{
    struct reading *reading = context;
    reading->time_sum_ns += event->time_ns;
    const unsigned texts[] = {TEXT_HOST, TEXT_PROGRAM};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (const char *letter = event_text(event, texts[i]); *letter; letter++)
            assert(*letter >= ' ' && *letter <= '~');
}

static struct reading read_in_two(const char *bytes, size_t size, size_t cut)
{
    struct reading reading = {0};
    struct reader reader;
    reader_open(&reader, take, &reading);
    size_t taken = reader_feed(&reader, bytes, cut, false);
    assert(taken <= cut);
    if (reader.stop == STOP_NONE)
        reader_feed(&reader, bytes + taken, size - taken, true);
    reading.lines = reader.lines;
    reading.records = reader.records;
    reading.skipped = reader.skipped;
    reader_close(&reader);
    return reading;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct reading whole = read_in_two((const char *)bytes, size, 0);
    struct reading halves = read_in_two((const char *)bytes, size, size / 2);
    assert(!memcmp(&whole, &halves, sizeof whole));
    return 0;
}
