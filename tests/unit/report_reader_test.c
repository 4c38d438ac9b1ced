/* The log reader, on whole, cut and damaged records. */
#include "../../tools/report/reader.h"
#include "hash.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const char record[] =
    "{\"v\":1,\"time\":\"2027-01-04T09:30:01.204518Z\",\"run\":\"5f0c1e7a9b3d2c41\","
    "\"event\":\"attempt\",\"process.executable.name\":\"cu\\\"rl\",\"call\":\"ffffffffffffffff\","
    "\"depth\":26,\"layer\":\"job\",\"layers\":{\"client\":18,\"job\":[{\"program\":\"sh\","
    "\"retries\":2},{\"retries\":6,\"program\":\"make\"}]},\"decision\":\"would_refuse\","
    "\"duration_ms\":1.001,\"span_ms\":2e3,\"unsafe\":true,\"server.address\":\"::1\","
    "\"server.port\":8080,\"http.request.method\":\"GET\",\"url.path\":\"/a\\u0007\"}\n";

static struct event last;

static void keep(void *context, const struct event *event)
{
    (void)context;
    assert_in_range(event->size, offsetof(struct event, texts), sizeof *event);
    assert_in_range(event->attempt.job_count, 0, JOB_LAYERS_MAX);
    for (unsigned text = 0; text < TEXT_COUNT; text++)
        for (const char *letter = event_text(event, text); *letter; letter++)
            assert_in_range(*letter, ' ', '~');
    event_copy(&last, event);
}

static void every_form_of_field_is_read(void **state)
{
    struct reader *reader = *state;
    assert_int_equal(reader_feed(reader, record, strlen(record), false), strlen(record));
    assert_int_equal(last.time_ns, UINT64_C(1799055001204518000));
    assert_int_equal(last.attempt.call, UINT64_MAX);
    assert_int_equal(last.duration_ns, 1001000);
    assert_int_equal(last.span_ns, 2 * SECOND_NS);
    assert_int_equal(last.attempt.count, 1);
    assert_int_equal(last.attempt.decision, DECISION_WOULD_REFUSE);
    assert_int_equal(last.attempt.inner_retries[LAYER_CLIENT], 18);
    assert_int_equal(last.attempt.job_retries[1], 6);
    assert_true(last.attempt.unsafe);
    assert_string_equal(event_text(&last, TEXT_JOB + 1), "make");
    assert_string_equal(event_text(&last, TEXT_PROGRAM), "cu\"rl");
    assert_string_equal(event_text(&last, TEXT_PATH), "/a%07");
}

static void a_record_cut_anywhere_costs_only_itself(void **state)
{
    struct reader *reader = *state;
    for (size_t length = 1; length + 1 < strlen(record); length++) {
        char joined[2 * sizeof record];
        memcpy(joined, record, length);
        memcpy(joined + length, record, sizeof record);
        assert_int_equal(reader_feed(reader, record, length, false), 0);
        reader_feed(reader, record, length, true);
        reader_feed(reader, joined, strlen(joined), true);
        assert_int_equal(reader->records, length);
        assert_int_equal(reader->skipped, 2 * length);
    }
}

static void damage_to_one_line_never_reaches_the_next(void **state)
{
    static const char letters[] = "{}[]\",:\\-.e09 \0\x1b\xff";
    struct reader *reader = *state;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        char damaged[sizeof record - 1];
        memcpy(damaged, record, sizeof damaged);
        for (uint64_t blow = 0; blow <= seed % 3; blow++) {
            uint64_t dice = hash_pair(seed, blow);
            damaged[(dice >> 32) % sizeof damaged] = letters[(dice >> 8) % sizeof letters];
        }
        reader_feed(reader, damaged, sizeof damaged, true);
        reader->stop = STOP_NONE;
        uint64_t before = reader->records;
        reader_feed(reader, record, strlen(record), true);
        assert_int_equal(reader->records, before + 1);
    }
}

static int open_reader(void **state)
{
    static struct reader reader;
    reader_open(&reader, keep, NULL);
    *state = &reader;
    return 0;
}

static int close_reader(void **state)
{
    reader_close(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_form_of_field_is_read, open_reader, close_reader),
        cmocka_unit_test_setup_teardown(a_record_cut_anywhere_costs_only_itself, open_reader,
                                        close_reader),
        cmocka_unit_test_setup_teardown(damage_to_one_line_never_reaches_the_next, open_reader,
                                        close_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
