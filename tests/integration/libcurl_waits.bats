#!/usr/bin/env bats
# When a retry may go: the server's time, backoff and the deadline.

load helpers
load clients

first_gap_ms() {
    request_gaps_ms | head -n1
}

waited_ms() {
    jq -s 'map(.waited_ms // 0) | add | round' "$LOG"
}

@test "an early retry waits for Retry-After, plus at most a fifth" {
    start_server '429;Retry-After: 1' 200
    run -0 allowing 5 "$FETCH" url="$URL" go=2
    assert_between "$(first_gap_ms)" 995 30000
    assert_equal "$(logged '.outcome == "throttled" and .retry_after_ms == 1000')" 1
    assert_between "$(waited_ms)" 1 2500
}

@test "retry-after-ms is honoured" {
    start_server '503;retry-after-ms: 400' 200
    run -0 allowing 5 "$FETCH" url="$URL" go=2
    assert_between "$(first_gap_ms)" 395 30000
}

@test "all three forms of HTTP date are understood" {
    for format in '%a, %d %b %Y %T GMT' '%A, %d-%b-%y %T GMT' '%a %b %e %T %Y'; do
        start_server "503;Retry-After: $(LC_ALL=C date -ud '100 seconds' +"$format")"
        : >"$LOG"
        run allowing 5 "$FETCH" url="$URL" go=2
        assert_results "1x 0 503, 1x 7 0"
        assert_between "$(log_field '.retry_after_ms // empty | round')" 70000 100000
    done
}

@test "a malformed or past Retry-After holds nothing back" {
    for value in soon -5 '' 0 'Thu, 01 Jan 1970 00:00:00 GMT'; do
        start_server "429;Retry-After: $value" 200
        run allowing 5 max_wait=0s "$FETCH" url="$URL" go=2
        assert_equal "'$value': $(results)" "'$value': 1x 0 429, 1x 0 200"
    done
}

@test "an absurd Retry-After lasts no longer than the window" {
    start_server '429;Retry-After: 99999999999999999999999' 200
    run -0 allowing 5 window=500ms "$FETCH" url="$URL" go sleep=700 go
    assert_requests 2
}

@test "a wait beyond max_wait is refused, says when to come back, and spends no token" {
    start_server '429;Retry-After: 100' /other 503
    run allowing 1 max_wait=5s "$FETCH" url="$URL" go=3 url="$URL/other" go=3
    assert_results "1x 0 429, 2x 7 0, 2x 0 503, 1x 7 0"
    assert_matches "${lines[1]}" 'retrycap:.* in [0-9]'
    assert_equal "$(logged '.reason == "retry_after"')" 2
}

@test "a wait beyond the caller's own time-out is refused" {
    start_server '429;Retry-After: 8'
    run allowing 5 "$FETCH" url="$URL" timeout=2000 go=2
    assert_results "1x 0 429, 1x 7 0"
    assert_equal "$(waited_ms)" 0
}

@test "an event loop is refused at once, and never waits" {
    start_server '429;Retry-After: 8'
    run allowing 5 "$FETCH" loop=poll url="$URL" go=2
    assert_results "1x 0 429, 1x 7 0"
    assert_reasons retry_after
    assert_equal "$(waited_ms)" 0
}

@test "a client that waited by itself is neither held nor refused" {
    start_server '429;Retry-After: 1' 200
    run -0 allowing 5 "$FETCH" loop=poll url="$URL" go sleep=1000 go
    assert_equal "$(waited_ms)" 0
}

@test "each handle is held to the time that it was told, not to another's for the same call" {
    start_server '429;retry-after-ms: 100000' '429;retry-after-ms: 100' 200
    run -0 allowing 5 "$PYTHON" "$SCRIPTS/two_handles.py" "$URL"
    assert_equal "${lines[*]}" "100000 refused 100 200"
    assert_requests 3
    assert_reasons retry_after
}

@test "a handle is not held to the time that it was told for another call" {
    start_server /soon '429;retry-after-ms: 500' 200 /late '429;Retry-After: 100'
    run -0 allowing 5 owner=any "$FETCH" loop=poll url="$URL/soon" go url="$URL/late" go \
        url="$URL/soon" go sleep=500 go
    assert_equal "${lines[3]}" "0 200"
}

@test "retries that were held back leave one at a time, and none is refused for it" {
    start_server '429;Retry-After: 2;times=4' '200;delay=0.2'
    run -0 allowing 10 "$PROGRAMS/storm" "$URL" 4 2
    assert_requests 8
    assert_between "$(request_gaps_ms | tail -n3 | sort -n | head -n1)" 190 30000
}

@test "retry_after = ignore sends at once" {
    start_server '429;Retry-After: 100'
    run allowing 5 retry_after=ignore "$FETCH" url="$URL" go=3
    assert_results "3x 0 429"
}

@test "observe reports an early retry, and never waits" {
    start_server '429;Retry-After: 100'
    run allowing 5 mode=observe backoff=5s..10s "$FETCH" url="$URL" go=3
    assert_results "3x 0 429"
    assert_equal "$(logged '.decision == "would_refuse" and .reason == "retry_after"')" 2
    assert_equal "$(waited_ms)" 0
}

@test "backoff spreads out a loop that has none" {
    start_server 503
    run allowing 20 backoff=100ms..100ms "$FETCH" url="$URL" go=21
    assert_requests 21
    # Twenty draws from 0 to 100 ms: a mean of 1,000 and a deviation of 130.
    assert_between "$(jq -s '(.[-1].time - .[0].time) * 1000 | round' "$SERVER/requests")" 300 60000
    assert_between "$(request_gaps_ms | sort -u | wc -l)" 8 20
}

@test "backoff adds nothing to a caller that waited, or to an event loop" {
    start_server 503
    repeat 4 go sleep=110
    run allowing 9 backoff=100ms..100ms "$FETCH" url="$URL/slow" "${WORDS[@]}"
    run allowing 9 backoff=5s..10s "$FETCH" loop=poll url="$URL/multi" go=4
    assert_requests 8
    assert_equal "$(waited_ms)" 0
}

@test "backoff applies to a blocking connect, and leaves the host's random numbers alone" {
    dead_port
    script='
import ctypes, socket, sys
libc = ctypes.CDLL(None)
libc.srand(1)
libc.srand48(1)
for _ in range(8):
    socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1])))
print(libc.rand(), libc.lrand48())'
    run -0 allowing 9 backoff=100ms..100ms "$PYTHON" -c "$script" "$PORT"
    assert_equal "$output" "$(bare "$PYTHON" -c "$script" "$PORT")"
    assert_between "$(waited_ms)" 1 30000
}

@test "after the deadline a child gets first attempts, but no retry" {
    start_server 503
    child=(sh -c 'sleep 0.6; "$@"; true' - "$FETCH" url="$URL" go=3)
    run tree_allowing 9 --deadline 500ms -- "${child[@]}"
    assert_requests 1
    run allowing 9 deadline=500ms "${child[@]}"
    assert_results "1x 0 503, 2x 7 0"
    assert_reasons deadline
}

@test "retries go before the deadline, but no wait may end after it" {
    start_server 503 '429;Retry-After: 40'
    run allowing 9 deadline=30s max_wait=60s "$FETCH" url="$URL" go=3
    assert_results "1x 0 503, 1x 0 429, 1x 7 0"
    assert_equal "$(waited_ms)" 0
}
