/* What a stream makes of conversations, and that no split of their bytes changes it. */
#include "expect.h"
#include "http_rig.h"

#define REQUEST(line, headers) line " HTTP/1.1\r\nHost: shop\r\n" headers "\r\n"
#define REPLY(status, headers) "HTTP/1.1 " status " Said\r\n" headers "\r\n"
#define LENGTH(bytes) "Content-Length: " #bytes "\r\n"
#define CHUNKED "Transfer-Encoding: chunked\r\n"
#define EXPECT "Expect: 100-continue\r\n"
#define ATTEMPT(number) "amz-sdk-request: attempt=" #number "\r\n"
#define GET REQUEST("GET /a", "")
#define OK REPLY("200", LENGTH(2)) "ok"
#define BUSY REPLY("503", LENGTH(0))

#define GOT "GET shop:80/a; "
#define POSTED "POST shop:80/a; "
#define GOOD "200 success; "
#define BAD "503 transient; "

static const struct {
    const char *conversation, *story;
} cases[] = {
    {GET TURN BUSY TURN "\r\n" GET TURN OK, GOT BAD GOT GOOD},
    {GET GET TURN OK BUSY, GOT GOT GOOD BAD},
    {GET REQUEST("GET /!", "") GET TURN OK, GOT "GET shop:80/!; " GOOD},
    {"GET /a HTTP/1.0\r\n\r\n" TURN REPLY("200", "") "until the end", "GET peer:8080/a; " GOOD},
    {REQUEST("GET http://me:secret@shop/a", "") TURN OK, GOT GOOD},
    {"GET /a HTTP/1.1\r\nhOST:  [::1]:81 \r\nEmpty:\r\nCookie:\r\n\r\n" TURN OK,
     "GET ::1:81/a; " GOOD},
    {REQUEST("HEAD /a", "") GET TURN REPLY("200", LENGTH(9)) BUSY, "HEAD shop:80/a; " GOT GOOD BAD},
    {GET GET TURN REPLY("304", LENGTH(9)) BUSY, GOT GOT "304 success; " BAD},
    {GET GET TURN REPLY("204", CHUNKED) BUSY, GOT GOT "204 success; " BAD},
    {GET TURN REPLY("103", "Retry-After: 1\r\n") BUSY, GOT BAD},
    {GET TURN REPLY("503", "Retry-After: 1\r\n" LENGTH(0)), GOT "503 throttled; "},
    {GET GET TURN REPLY("200", CHUNKED) "1;x=y\r\na\r\n0\r\nRetry-After: 1\r\n\r\n" BUSY,
     GOT GOT GOOD BAD},
    {REQUEST("POST /a", EXPECT LENGTH(2)) TURN REPLY("100", "") TURN "hi" TURN OK, POSTED GOOD},
    {REQUEST("POST /a", EXPECT LENGTH(2) ATTEMPT(1))
         TURN BUSY TURN REQUEST("POST /a", EXPECT LENGTH(2) ATTEMPT(2)) TURN BUSY,
     "POST shop:80/a early; " BAD POSTED BAD},
    {GET TURN REPLY("200", LENGTH(9)) "half", GOT GOOD "now ambiguous; "},
    {GET TURN REPLY("200", CHUNKED) "1\r\na\r\n", GOT GOOD "now ambiguous; "},
    {GET TURN "HTTP/1.1 200 OK\r\n" LENGTH(2) "\r\nok" TURN GET TURN BUSY, GOT GOOD GOT BAD},
    {GET TURN "HTTP/1.1 200 OK\r\n" LENGTH(9) "\r\nhalf", GOT GOOD "now ambiguous; "},
    {GET TURN REPLY("503", "Warning: a\r\n Retry-After: 1\r\n" LENGTH(0)), GOT BAD},
    {REQUEST("GET /a", "Cookie: a\r\n\tb\r\n") TURN BUSY, ""},
    {REQUEST("POST /a", LENGTH(1) LENGTH(2)) "hi" TURN BUSY, ""},
    {REQUEST("POST /a", LENGTH(2) CHUNKED) "hi" TURN BUSY, ""},
    {REQUEST("POST /a", CHUNKED LENGTH(2)) "hi" TURN BUSY, ""},
    {REQUEST("POST /a", LENGTH(2x)) "hi" TURN BUSY, ""},
    {REQUEST("POST /a", LENGTH(18446744073709551618)) "hi" TURN BUSY, ""},
    {REQUEST("POST /a", LENGTH(00000000000000000002)) "hi" TURN BUSY, POSTED BAD},
    {GET TURN "HTTP/1.1 200 OK\r\nDate: now\r\nCon", GOT "0 ambiguous; "},
    {GET TURN "HTTP/1.1 200 OK\r\nall is well\n", GOT GOOD},
    {GET TURN "HTTP/1.0 200 OK\r\nServer: crude\r\n{\"on\": 1}", GOT GOOD},
    {GET TURN "HTTP/1.1 200 OK\r\nX_Y.z: now\r\n", GOT "0 ambiguous; "},
    {GET TURN REPLY("200", "Content-Length : 2\r\n") "ok" TURN GET TURN OK, GOT GOOD},
    {GET TURN REPLY("200", "Transfer-Encoding:\r\n chunked\r\n") "0\r\n\r\n" TURN GET TURN OK,
     GOT GOOD},
    {GET TURN "HTTP/1.1 20", GOT "0 ambiguous; "},
    {GET TURN "-ERR what\r\n" TURN GET, GOT "0 unknown; "},
    {REQUEST("GET /a", "Connection: upgrade\r\nUpgrade: x\r\n") TURN REPLY("101", "") TURN GET,
     GOT "101 success; "},
    {REQUEST("CONNECT inner:443", "") TURN REPLY("200", "") TURN GET TURN BUSY,
     "CONNECT inner:443; " GOOD GOT BAD},
    {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" GET TURN BUSY, ""},
    {"GET key\r\n" GET TURN BUSY, ""},
    {TURN "220 mail\r\n" TURN GET TURN BUSY, ""},
};

static struct transcript play(const char *conversation, uint64_t seed)
{
    return rig_play(span_of(conversation), seed);
}

static void assert_any_split_agrees(const char *conversation, uint64_t splits)
{
    struct transcript whole = play(conversation, 0);
    for (uint64_t seed = 1; seed <= splits; seed++) {
        struct transcript split = play(conversation, seed);
        assert_string_equal(split.story, whole.story);
        assert_true(transcripts_agree(&split, &whole));
    }
}

TEST(each_conversation_gives_its_calls_and_outcomes)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct transcript transcript = play(cases[i].conversation, 0);
        assert_string_equal(transcript.story, cases[i].story);
    }
}

TEST(any_split_gives_the_same_calls_and_outcomes)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_any_split_agrees(cases[i].conversation, 300);
}

TEST(so_it_does_when_a_byte_is_damaged)
{
    static const char damage[] = "\r\n :0a?!~\x80";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char damaged[512];
        for (size_t at = 0; cases[i].conversation[at]; at++) {
            snprintf(damaged, sizeof damaged, "%s", cases[i].conversation);
            damaged[at] = damage[hash_pair(i, at) % (sizeof damage - 1)];
            assert_any_split_agrees(damaged, 8);
        }
    }
}

TEST(the_head_limit_is_exact_under_any_split)
{
    static char conversation[HEAD_MAX + 2];
    const int frame = sizeof REQUEST("GET /a", "Cookie: \r\n") - 1;
    for (int over = 0; over <= 1; over++) {
        snprintf(conversation, sizeof conversation, REQUEST("GET /a", "Cookie: %0*d\r\n"),
                 HEAD_MAX - frame + over, 0);
        assert_int_equal(play(conversation, 0).call_count, !over);
        assert_any_split_agrees(conversation, 5);
    }
}

static bool is_one_call(const char *two_requests)
{
    struct transcript transcript = play(two_requests, 0);
    assert_int_equal(transcript.call_count, 2);
    assert_any_split_agrees(two_requests, 50);
    return transcript.calls[0] == transcript.calls[1];
}

#define ORDER(headers) REQUEST("POST /a?q", headers LENGTH(5)) "order"

TEST(framing_and_passing_headers_are_not_part_of_a_call)
{
    assert_true(
        is_one_call(ORDER("") REQUEST("POST /a?q", CHUNKED) "2\r\nor\r\n3\r\nder\r\n0\r\n\r\n"));
    assert_true(is_one_call(ORDER("X-Request-Id: 1\r\n") ORDER("X-Request-Id: 2\r\n")));
    assert_true(is_one_call(ORDER(EXPECT ATTEMPT(1)) ORDER(EXPECT ATTEMPT(2))));
    assert_true(is_one_call(ORDER("Range: 1\r\nCookie: 2\r\n") ORDER("cookie: 2\r\nRANGE: 1\r\n")));
}

TEST(method_target_body_and_credentials_are)
{
    assert_false(is_one_call(ORDER("") REQUEST("PUT /a?q", LENGTH(5)) "order"));
    assert_false(is_one_call(ORDER("") REQUEST("POST /b?q", LENGTH(5)) "order"));
    assert_false(is_one_call(ORDER("") REQUEST("POST /a?r", LENGTH(5)) "order"));
    assert_false(is_one_call(ORDER("") REQUEST("POST /a?q", LENGTH(5)) "ordeR"));
    assert_false(is_one_call(ORDER("X-Api-Key: 1\r\n") ORDER("X-Api-Key: 2\r\n")));
    assert_false(
        is_one_call(ORDER("Range: 1\r\nCookie: 2\r\n") ORDER("Range: 2\r\nCookie: 1\r\n")));
}

/* Two requests that have `length` bytes where the format has "%s". They are alike, but for the byte
 * at `differs_at` if there is one. */
static bool are_one_call(const char *format, size_t length, size_t differs_at)
{
    static char filling[2][4000], conversation[2 * sizeof filling[0] + 256];
    size_t used = 0;
    for (size_t i = 0; i < 2; i++) {
        memset(filling[i], 'a', length);
        filling[i][length] = '\0';
        if (i && differs_at < length)
            filling[i][differs_at] = 'b';
        const char *gap = strstr(format, "%s");
        used += (size_t)snprintf(conversation + used, sizeof conversation - used, "%.*s%s%s",
                                 (int)(gap - format), format, filling[i], gap + 2);
    }
    return is_one_call(conversation);
}

TEST(every_byte_of_a_long_target_header_or_body_counts)
{
    static const char *const formats[] = {REQUEST("GET /%s", ""), REQUEST("GET /?%s", ""),
                                          REQUEST("GET /", "Cookie: %s\r\n"),
                                          REQUEST("POST /", LENGTH(3000)) "%s"};
    static const size_t places[] = {0, LINE_KEPT - 9, LINE_KEPT - 8, 1500, 2999};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        assert_true(are_one_call(formats[i], 3000, SIZE_MAX));
        for (size_t j = 0; j < COUNT_OF(places); j++)
            assert_false(are_one_call(formats[i], 3000, places[j]));
    }
    for (size_t length = LINE_KEPT - 14; length < LINE_KEPT; length++)
        assert_false(are_one_call(formats[2], length, length - 1));
    assert_true(are_one_call(REQUEST("POST /", "Trace: %s\r\n" LENGTH(1)) "x", 3000, 2999));
}

TEST(once_a_body_gets_through_again_retries_are_known_by_it_again)
{
    struct transcript transcript =
        play(REQUEST("POST /a?q", LENGTH(5)) TURN BUSY TURN ORDER(ATTEMPT(1)) ORDER(ATTEMPT(2)), 0);
    assert_int_equal(transcript.call_count, 3);
    assert_int_equal(transcript.calls[1], transcript.calls[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_conversation_gives_its_calls_and_outcomes),
        cmocka_unit_test(any_split_gives_the_same_calls_and_outcomes),
        cmocka_unit_test(so_it_does_when_a_byte_is_damaged),
        cmocka_unit_test(the_head_limit_is_exact_under_any_split),
        cmocka_unit_test(framing_and_passing_headers_are_not_part_of_a_call),
        cmocka_unit_test(method_target_body_and_credentials_are),
        cmocka_unit_test(every_byte_of_a_long_target_header_or_body_counts),
        cmocka_unit_test(once_a_body_gets_through_again_retries_are_known_by_it_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
