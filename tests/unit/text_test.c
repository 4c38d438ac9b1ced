/* What the log's lines are made of: paths without secrets, timestamps and figures. */
#include "../../shim/log/parts.h"
#include "calendar.h"
#include "expect.h"
#include "sim.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

TEST(paths_lose_what_may_be_a_secret)
{
    static const char *const cases[][2] = {
        {"", "/"},
        {"/search?key=secret/more", "/search"},
        {"/page#secret", "/page"},
        {"/", "/"},
        {"/v1//orders/42/", "/v1//orders/42/"},
        {"/A234567890123456789", "/A234567890123456789"},
        {"/A2345678901234567890", "/{redacted}"},
        {"/hooks/T01/aB3dE5fG7hI9jK1lM3nO5pQ7/send", "/hooks/T01/{redacted}/send"},
        {"/bot123456:ABC-DEF1234ghIkl-zyx57W2v1u/getMe", "/{redacted}/getMe"},
        {"/123e4567-e89b-12d3-a456-426614174000", "/{redacted}"},
        {"/abcdefghijklmnopqrstuvwx", "/{redacted}"},
        {"/list-all_customer.subscription", "/list-all_customer.subscription"},
        {"/list-all_customer.subscriptions", "/{redacted}"},
        {"/cart;jsessionid=1A2B/items;v=2", "/cart/items"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char redacted[URL_PATH_SIZE];
        redact_path(redacted, cases[i][0]);
        assert_string_equal(redacted, cases[i][1]);
    }
}

TEST(a_path_that_was_cut_loses_its_last_segment)
{
    char path[URL_PATH_SIZE] = "", redacted[URL_PATH_SIZE];
    memset(path, '/', sizeof path - 1);
    path[sizeof path - 2] = 'T';
    redact_path(redacted, path);
    assert_int_equal(strlen(redacted), sizeof path - 2);
}

static void assert_timestamp(uint64_t wall_ns)
{
    char written[64], expected[64];
    struct text text = text_in(written, sizeof written);
    text_add_timestamp(&text, wall_ns);
    struct tm parts;
    gmtime_r(&(time_t){(time_t)(wall_ns / SECOND_NS)}, &parts);
    size_t length = strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(expected + length, sizeof expected - length, ".%06uZ",
             (unsigned)(wall_ns % SECOND_NS / 1000));
    assert_string_equal(written, expected);
}

TEST(timestamps_agree_with_libc_on_every_day_until_2200)
{
    const uint64_t day_ns = DAY_SECONDS * SECOND_NS;
    uint64_t seed = 1;
    for (uint64_t day = 0; day < 230 * 366; day++) {
        const uint64_t moments_ns[] = {0, day_ns - 1, sim_random(&seed, day_ns)};
        for (size_t i = 0; i < COUNT_OF(moments_ns); i++)
            assert_timestamp(day * day_ns + moments_ns[i]);
    }
    assert_timestamp(NEVER);
}

TEST(figures_are_exact_and_durations_round_up)
{
    char buffer[128];
    struct text text = text_in(buffer, sizeof buffer);
    static const uint64_t thousandths[] = {0, 1, 50, 1500, 2000};
    for (size_t i = 0; i < COUNT_OF(thousandths); i++) {
        text_add_thousandths(&text, thousandths[i]);
        text_add_char(&text, ',');
    }
    static const uint64_t durations_ns[] = {1, 999 * MS_NS + 1, 120 * SECOND_NS + 1};
    for (size_t i = 0; i < COUNT_OF(durations_ns); i++) {
        text_add_duration(&text, durations_ns[i]);
        text_add_char(&text, ',');
    }
    text_add_number(&text, INT64_MIN);
    assert_string_equal(buffer, "0,0.001,0.05,1.5,2,1 ms,1 s,3 min,-9223372036854775808");
}

TEST(foreign_bytes_become_printable_and_what_does_not_fit_is_cut)
{
    char buffer[12];
    struct text text = text_in(buffer, sizeof buffer);
    text_add_foreign(&text, "a\033\n\377bcdef", SIZE_MAX);
    assert_string_equal(buffer, "a%1B%0A%FFb");
}

TEST(every_refusal_gives_its_advice_within_libcurls_error_buffer)
{
    struct attempt attempt = {.verdict.depth = 1};
    memset(attempt.subject.place.host, 0xff, HOST_SIZE - 1);
    for (enum reason reason = REASON_DEADLINE; reason < REASON_COUNT; reason++) {
        bool later = reason >= REASON_BREAKER;
        attempt.verdict.reason = reason;
        attempt.verdict.retry_in_ns = later ? 30 * SECOND_NS : NEVER;
        char buffer[256];
        struct text text = text_in(buffer, sizeof buffer);
        explain_refusal(&text, &attempt);
        assert_ptr_equal(strstr(buffer, "retrycap: "), buffer);
        assert_non_null(strstr(buffer, later ? "; try again in 30 s" : "; give up"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_lose_what_may_be_a_secret),
        cmocka_unit_test(a_path_that_was_cut_loses_its_last_segment),
        cmocka_unit_test(timestamps_agree_with_libc_on_every_day_until_2200),
        cmocka_unit_test(figures_are_exact_and_durations_round_up),
        cmocka_unit_test(foreign_bytes_become_printable_and_what_does_not_fit_is_cut),
        cmocka_unit_test(every_refusal_gives_its_advice_within_libcurls_error_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
