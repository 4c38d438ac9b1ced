#!/usr/bin/env bats
# Settings and outcomes, for HTTP outside libcurl.

load helpers
load clients
load http

ORDER="Content-Length: 5||order"

# As a server would: http_talk.py, in a process that listens.
listening() {
    run -0 allowing 0 "$@" "$PYTHON" -S -c '
import runpy, socket, sys
listener = socket.create_server(("127.0.0.1", 0))
del sys.argv[0]
runpy.run_path(sys.argv[0])' "$SCRIPTS/http_talk.py" "$URL" 3 "send=$REQUEST" reply
}

@test "sockets = observe logs what it would refuse, and off sees no request" {
    start_server 503
    talk 0 sockets=off 3 "send=$GET" reply
    assert_equal "$(results) $(logged)" "3x 503 0"
    talk 0 sockets=observe 3 "send=$GET" reply
    assert_equal "$(results) $(logged '.decision == "would_refuse"')" "3x 503 2"
}

@test "a process that listens has only declared retries refused, unless sockets = enforce" {
    start_server 503
    REQUEST=$GET listening
    assert_results "3x 503"
    REQUEST="${POST}amz-sdk-request: attempt={}||" listening
    assert_results "1x 503, 2x reset+reset"
    REQUEST=$GET listening sockets=enforce
    assert_results "1x 503, 2x reset+reset"
}

@test "the log and the report say why a process that listens was not refused" {
    start_server 503
    REQUEST=$GET listening log=stderr
    assert_contains "$output" "listens on TCP, so refusing it takes sockets = enforce"
    REQUEST=$GET listening
    assert_equal "$(logged '.listener and .decision == "would_refuse"')" 2
    "$RETRYCAP" report --json "$LOG" >report.json
    assert_equal "$(jq -c '.findings[] | select(.id == "listener") | .retries' report.json)" 2
    assert_contains "$(jq -r .suggested_settings report.json)" $'\n; sockets = enforce'
    for case in auto:0 enforce:2; do
        printf '[retrycap]\nretries_per_minute = 0\nsockets = %s\n' "${case%:*}" >replay.ini
        run -0 "$RETRYCAP" report --json --replay replay.ini "$LOG"
        assert_equal "$(jq .replay.refused <<<"$output")" "${case#*:}"
    done
}

@test "the replay spares a listener from the breaker too, whatever the log was taken with" {
    start_server 503
    REQUEST=$GET listening breaker=1 sockets=observe
    printf '[retrycap]\nretries_per_minute = 0\nbreaker = 1\n' >replay.ini
    run -0 "$RETRYCAP" report --json --replay replay.ini "$LOG"
    assert_equal "$(jq -c '.replay | [.retries, .refused, .first_attempts_refused]' <<<"$output")" '[2,0,0]'
}

@test "a program that never retries keeps its traffic" {
    start_server '200;times=5' '503;share=0.3'
    talk 0 200 "send=$GET" reply
    assert_requests 200
}

@test "a 404 that is polled is no failure" {
    start_server 404
    talk 0 free_repeats=0 5 "send=$GET" reply
    assert_results "5x 404"
}

@test "other credentials are another call, and another signature is not" {
    start_server 503
    talk 0 3 "send=${POST}Authorization: Bearer user{}||" reply
    assert_results "3x 503"
    talk 0 3 "send=${POST}Authorization: AWS4-HMAC-SHA256 Credential=me/1, Signature={}||" reply
    assert_results "1x 503, 2x reset+reset"
}

@test "match = path catches a loop whose query and body drift" {
    start_server 503
    talk 0 match=path 3 "send=POST /orders?at={} HTTP/1.1|Host: shop|Content-Length: 1||{}" reply
    assert_results "1x 503, 2x reset+reset"
}

waits_its_time() {
    serve "$1" '429;retry-after-ms: 400' 200
    talk 1 2 "send=$GET" reply
    assert_results "1x 429, 1x 200"
    assert_between "$(request_gaps_ms)" 400 60000
}

@test "an early retry on a blocking socket waits for the server's time" {
    over_both waits_its_time
}

@test "on a non-blocking socket it is refused at once" {
    start_server '503;Retry-After: 9'
    talk 9 2 limit=30 "send=$GET" reply
    assert_results "1x 503, 1x reset+reset"
    assert_reasons retry_after
}

@test "x-should-retry: false is permanent" {
    start_server '429;x-should-retry: false'
    talk 9 permanent=refuse 2 "send=$GET" reply
    assert_reasons permanent
}

guards_writes() {
    serve "$1" drop
    talk 9 unsafe_writes=refuse 2 "send=${POST}$ORDER" reply
    assert_requests 1
    talk 9 unsafe_writes=refuse 2 "send=${POST}Idempotency-Key: new{}|$ORDER" reply
    assert_requests 2
    talk 9 unsafe_writes=refuse 2 "send=${POST}Idempotency-Key: same|$ORDER" reply
    assert_requests 4
    assert_reasons unsafe_write
}

@test "a write whose reply was lost is repeated only with the same key" {
    over_both guards_writes
}

times_out() {
    serve "$1" hang
    talk 0 2 limit=1.1 "send=$GET" reply
    assert_results "1x TimeoutError, 1x reset+reset"
    assert_equal "$(logged '.outcome == "ambiguous" and ."error.type" == "abandoned"')" 1
}

@test "a request that is given up after a second is a failure" {
    over_both times_out
}

@test "a reset before the first byte is the request's failure, and is charged once" {
    start_server reset
    talk 2 6 "send=$GET" reply
    assert_requests 3
    assert_equal "$(logged '."error.type" == "connection_reset" and ."url.path"')" 3
    assert_equal "$(summed retries_sent)" 2
}

@test "short_connection caps a client of a broker that accepts and then drops" {
    start_canned HELLO 'WELCOME|' close
    run allowing 1 "${TALK[@]}" "$URL" 4 send=HELLO line line
    assert_equal "$(received HELLO)" 4
    run allowing 1 short_connection=30s "${TALK[@]}" "$URL" 4 send=HELLO line line
    assert_equal "$(received HELLO)" 6
    assert_equal "$(logged '."error.type" == "short_connection"')" 2
}

short_but_answered() {
    serve "$1" '200;close'
    talk 0 short_connection=30s free_repeats=0 4 "send=$GET" reply line
    assert_requests 4
    assert_equal "$(logged)" 0
}

@test "a short connection that carried an answered request is no failure" {
    over_both short_but_answered
}
