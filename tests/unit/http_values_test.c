/* URLs, request headers, Retry-After and dates. */
#include "expect.h"

#include "hash.h"
#include "http.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define NOON "Mon, 04 Jan 2027 12:00:00 GMT"
#define NOON_NS (UINT64_C(1799064000) * SECOND_NS)

TEST(a_url_names_its_destination_and_path)
{
    static const char *const cases[][2] = {
        {"http://shop/a?b", "shop 80 /a?b"},
        {"HTTPS://shop", "shop 443 "},
        {"shop:81/a", "shop 81 /a"},
        {"https://me:p@ss@shop:8443?to=a@b", "shop 8443 ?to=a@b"},
        {"http://[::1]:81/", "::1 81 /"},
        {"http://shop:/#x", "shop 80 /#x"},
        {"ftp://shop/a", "shop 21 /a"},
        {"http://shop:65536/", NULL},
        {"http://shop:8o/", NULL},
        {"http://[::1/", NULL},
        {"http://[::1]81/", NULL},
        {"http://me@/", NULL},
        {"file:///etc/hosts", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url;
        char found[64] = "none";
        if (url_parse(span_of(cases[i][0]), &url))
            snprintf(found, sizeof found, "%.*s %u %s", (int)span_length(url.host), url.host.start,
                     url.port, cases[i][0] + url.origin_length);
        assert_string_equal(found, cases[i][1] ? cases[i][1] : "none");
    }
}

static const struct known_header *header_named(struct span name)
{
    char line[64];
    snprintf(line, sizeof line, "%.*s:", (int)span_length(name), name.start);
    const struct known_header *of_reply = reply_header_of(span_of(line));
    return of_reply ? of_reply : request_header_of(span_of(line));
}

TEST(header_names_match_whole_and_in_any_case)
{
    for (const struct known_header *known = known_headers + 1;
         known < known_headers + KNOWN_HEADERS; known++)
        assert_ptr_equal(header_named(span_of(known->name)),
                         known->header == HEADER_USUAL ? NULL : known);
    assert_int_equal(reply_header_of(span_of("RETRY-After: 1"))->header, HEADER_RETRY_AFTER);
    assert_int_equal(reply_header_of(span_of("Retry-After-Ms:1"))->header, HEADER_RETRY_AFTER_MS);
    static const char *const others[] = {
        "", ":", "retry-afte:", "hosts:", "hose:", "\xe8ost:", "host", "host;", "x-key"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_true(!request_header_of(span_of(others[i])) && !reply_header_of(span_of(others[i])));
}

TEST(a_header_identifies_if_it_names_a_caller_or_a_part_and_no_attempt)
{
    static const char *const callers[] = {"X-Api-Key",
                                          "apikey",
                                          "X-Shopify-Access-Token",
                                          "Ocp-Apim-Subscription-Key",
                                          "DD-API-KEY",
                                          "X-Scope-OrgID",
                                          "X-Tenant-Id",
                                          "OpenAI-Organization",
                                          "private_token",
                                          "Content-Range",
                                          "x-ms-range",
                                          "Upload-Offset",
                                          "X-Amz-Copy-Source"};
    static const char *const others[] = {
        "Sec-WebSocket-Key", "X-Request-Id", "X-Auth-Timestamp", "X-Api-Key-Signature",
        "Idempotency-Token", "X-Monkey",     "X-Stainless-Lang", "X-Amz-Date",
        "X-Line-Retry-Key",  "X-CSRF-Token", "X-Amz-User-Agent"};
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        assert_ptr_equal(header_named(span_of(callers[i])), known_headers);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_null(header_named(span_of(others[i])));
    assert_null(request_header_of(span_of("X-Note: a-token: b")));
}

static struct facts facts_of(const char *name, const char *value)
{
    struct facts facts = {0};
    request_note_header(&facts, header_named(span_of(name)), span_of(value), 0);
    return facts;
}

TEST(counters_give_the_retries_so_far)
{
    static const struct {
        const char *name, *value;
        unsigned retries;
    } cases[] = {
        {"x-stainless-retry-count", "0", 0},
        {"x-stainless-retry-count", "2", 2},
        {"x-stainless-retry-count", "-1", 0},
        {"x-stainless-retry-count", "99999999999999999999", UINT16_MAX},
        {"amz-sdk-request", "attempt=1; max=3", 0},
        {"amz-sdk-request", "ttl=20270104T120000Z; attempt=3; max=3", 2},
        {"amz-sdk-request", "attempt=0", 0},
        {"amz-sdk-request", "max=3; attempt=", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(facts_of(cases[i].name, cases[i].value).declared_retries,
                         cases[i].retries);
}

TEST(a_signed_request_is_known_by_its_signer)
{
    static const char *const schemes[][3] = {
        {"AWS4-HMAC-SHA256 Credential=", "/20270104/s3, Signature=", ""},
        {"AWS ", ":", ""},
        {"SharedKey ", ":", ""},
        {"Digest username=\"", "\", nonce=\"", "\""},
        {"Hawk id=\"", "\", mac=\"", "\""},
        {"OAuth oauth_token=\"", "\", oauth_nonce=\"", "\""},
    };
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        uint64_t identities[3];
        for (int k = 0; k < 3; k++) {
            char value[128];
            snprintf(value, sizeof value, "%suser%d%s%d%s", schemes[i][0], k / 2, schemes[i][1], k,
                     schemes[i][2]);
            identities[k] = facts_of("authorization", value).identity;
        }
        assert_int_equal(identities[0], identities[1]);
        assert_int_not_equal(identities[1], identities[2]);
    }
}

TEST(users_stay_apart_when_the_signer_is_beyond_what_is_kept)
{
    static const char *const starts[] = {"OAuth oauth_consumer_key=\"app\", oauth_signature=\"ab",
                                         "OAuth oauth_consumer_key=\"app\", oauth_token=\"us"};
    const struct known_header *header = header_named(span_of("authorization"));
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct facts one = {0}, other = {0};
        request_note_header(&one, header, span_of(starts[i]), 1);
        request_note_header(&other, header, span_of(starts[i]), 2);
        assert_int_not_equal(one.identity, other.identity);
    }
}

TEST(cookies_identify_but_for_a_load_balancers)
{
    uint64_t alone = facts_of("cookie", "id=1").identity;
    assert_int_equal(facts_of("cookie", "AWSALB=x; id=1; AWSALBCORS=x").identity, alone);
    assert_int_equal(facts_of("cookie", "AWSALB=x").identity, 0);
    assert_int_not_equal(facts_of("cookie", "AWSALB=x; id=2").identity, alone);
    assert_int_not_equal(facts_of("cookie", "id=1; more=1").identity, alone);
}

TEST(an_idempotency_key_is_no_part_of_the_call_and_an_empty_one_is_none)
{
    assert_int_equal(facts_of("idempotency-key", "a").identity, 0);
    assert_int_not_equal(facts_of("idempotency-key", "a").idempotency_key,
                         facts_of("idempotency-key", "b").idempotency_key);
    assert_int_equal(facts_of("idempotency-key", "").idempotency_key, 0);
}

TEST(all_three_forms_of_date_agree_with_libc)
{
    for (time_t when = 1; when < 3000000000; when += 1000003) {
        struct tm parts;
        char forms[3][64];
        gmtime_r(&when, &parts);
        strftime(forms[0], sizeof forms[0], "%a, %d %b %Y %T GMT", &parts);
        strftime(forms[1], sizeof forms[1], "%a %b %e %T %Y", &parts);
        size_t day = strftime(forms[2], sizeof forms[2], "%A, %d-%b-", &parts);
        snprintf(forms[2] + day, sizeof forms[2] - day, "%02d %02d:%02d:%02d GMT",
                 parts.tm_year % 100, parts.tm_hour, parts.tm_min, parts.tm_sec);
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            assert_int_equal(http_date_seconds(span_of(forms[i])), when);
    }
}

/* Half a second after noon; -1 if the headers name no time. */
static int64_t wait_ms(const char *const *headers)
{
    struct reply_notes notes = {0};
    for (; *headers; headers += 2)
        reply_note_header(&notes, header_named(span_of(headers[0]))->header,
                          span_trim(span_of(headers[1])));
    const struct reply *reply = reply_finish(&notes, NOON_NS + 500 * MS_NS);
    return reply->has_retry_after ? (int64_t)(reply->retry_after_ns / MS_NS) : -1;
}

#define WAIT_MS(...) wait_ms((const char *const[]){__VA_ARGS__, NULL})

TEST(retry_after_is_seconds_or_milliseconds)
{
    assert_int_equal(WAIT_MS("retry-after", " 120 "), 120000);
    assert_int_equal(WAIT_MS("retry-after", "0"), 0);
    assert_int_equal(WAIT_MS("retry-after", "1.25"), 1250);
    assert_int_equal(WAIT_MS("retry-after", "9", "retry-after-ms", "20"), 20);
    assert_int_equal(WAIT_MS("retry-after-ms", "20", "retry-after", "9"), 20);
    assert_int_equal(WAIT_MS("retry-after-ms", "soon", "retry-after", "9"), 9000);
}

TEST(a_date_is_on_the_servers_clock)
{
    assert_int_equal(WAIT_MS("retry-after", "Mon, 04 Jan 2027 12:00:05 GMT"), 4500);
    assert_int_equal(WAIT_MS("retry-after", "Mon, 04 Jan 2027 12:00:05 GMT", "date", NOON), 4500);
    assert_int_equal(WAIT_MS("date", "Mon, 04 Jan 2027 11:59:00 GMT", "retry-after", NOON), 60000);
    assert_int_equal(WAIT_MS("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), 0);
}

TEST(absurd_and_malformed_values_are_harmless)
{
    static const char *const malformed[] = {
        "",
        "-1",
        "soon",
        "1e9",
        "5, 5",
        "Jan",
        "32 Jan 2027 12:00:00",
        "04 Jan 2027 24:00:00",
        "04 Jan 99999 12:00:00",
    };
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_int_equal(WAIT_MS("retry-after", malformed[i]), -1);
    const int64_t year_ms = INT64_C(366) * 24 * 3600 * 1000;
    assert_int_equal(WAIT_MS("retry-after", "99999999999999999999999999"), year_ms);
    assert_in_range(WAIT_MS("retry-after", "Fri, 31 Dec 9999 23:59:59 GMT"), 1, year_ms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_names_its_destination_and_path),
        cmocka_unit_test(header_names_match_whole_and_in_any_case),
        cmocka_unit_test(counters_give_the_retries_so_far),
        cmocka_unit_test(a_signed_request_is_known_by_its_signer),
        cmocka_unit_test(users_stay_apart_when_the_signer_is_beyond_what_is_kept),
        cmocka_unit_test(a_header_identifies_if_it_names_a_caller_or_a_part_and_no_attempt),
        cmocka_unit_test(cookies_identify_but_for_a_load_balancers),
        cmocka_unit_test(an_idempotency_key_is_no_part_of_the_call_and_an_empty_one_is_none),
        cmocka_unit_test(all_three_forms_of_date_agree_with_libc),
        cmocka_unit_test(retry_after_is_seconds_or_milliseconds),
        cmocka_unit_test(a_date_is_on_the_servers_clock),
        cmocka_unit_test(absurd_and_malformed_values_are_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
