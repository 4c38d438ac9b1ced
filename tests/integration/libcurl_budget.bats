#!/usr/bin/env bats
# The budget, as a libcurl program and its server see it.

load helpers
load clients

@test "the README's example sends 3 requests, not 7, and curl says why" {
    start_server 503
    run -7 capped retries_per_minute=2 log=off curl -sS --retry 6 "$URL"
    assert_requests 3
    assert_matches "$output" 'curl: \(7\) retrycap: .*budget.*[0-9]'
}

@test "a refusal is code 7 with clean getinfo, and leaves the handle and its connection usable" {
    start_server 503 /healthy 200
    run allowing 2 "$FETCH" url="$URL" go=7 url="$URL/healthy" go
    assert_results "3x 0 503, 4x 7 0, 1x 0 200"
    assert_contains "${lines[3]}" "7 0 retrycap:"
    assert_equal "$(connections)" 1
}

@test "the cap holds over TLS" {
    start_server --tls 503
    run allowing 2 "$FETCH" url="$URL" cacert="$CERTIFICATE" go=6
    assert_results "3x 0 503, 3x 7 0"
    assert_requests 3
}

@test "a rate of 0 allows no retry, and every first attempt" {
    start_server 503
    repeat 20 url="$URL/{}" go=2
    run capped retries_per_minute=0 "$FETCH" "${WORDS[@]}"
    assert_requests 20
    assert_equal "$(request_field .target | sort -u | wc -l)" 20
}

@test "a runaway loop gets the refill and no more" {
    start_server 503
    run capped retries_per_minute=600 burst=3 log=off "$FETCH" url="$URL" go=150
    span_ms=$(jq -s '(.[-1].time - .[0].time) * 1000 | ceil' "$SERVER/requests")
    assert_between "$(requests)" 8 $((1 + 3 + span_ms / 100 + 1))
}

@test "a runaway loop notices recovery" {
    start_server '503;times=3' 200
    run -0 capped retries_per_minute=600 burst=1 log=off "$FETCH" url="$URL" go=150
    assert_contains "$output" "7 0 retrycap:"
}

@test "an attempt that libcurl and connect both see is charged once" {
    dead_port
    count_connects
    run allowing 4 "$FETCH" url="$URL" go=10
    assert_equal "$(connects)" 5
    assert_equal "$(logged '.decision == "refused"')" 5
}

@test "each kind of failure makes the next attempt a retry" {
    for step in 408 429 500 '503;close' drop reset cut; do
        start_server "$step"
        run allowing 1 "$FETCH" url="$URL" go=4
        assert_equal "$step: $(requests)" "$step: 2"
    done
}

@test "a time-out is an ambiguous failure" {
    start_server hang
    run allowing 1 "$FETCH" url="$URL" timeout=500 go=4
    assert_results "2x 28 0, 2x 7 0"
    assert_equal "$(logged '.outcome == "ambiguous" and .["error.type"] == "timeout"')" 2
}

@test "successes, redirects and polled 404s are never retries" {
    for step in 200 '302;Location: /x' 401 404; do
        start_server "$step"
        run allowing 0 "$FETCH" url="$URL" go=20
        assert_results "20x 0 ${step%%;*}"
    done
    assert_equal "$(logged)" 0
}

@test "a success ends a call's failure" {
    start_server 503 200
    run allowing 1 free_repeats=0 retry_ratio=0 "$FETCH" url="$URL" go=10
    assert_results "1x 0 503, 9x 0 200"
}

@test "a failure is forgotten after the window, however often it was refused meanwhile" {
    start_server 503
    repeat 12 go sleep=100
    began=$SECONDS
    run allowing 0 window=700ms "$FETCH" url="$URL" "${WORDS[@]}"
    assert_between "$(requests)" 2 $((2 + (SECONDS - began + 1) * 10 / 7))
}

@test "a program that never retries keeps its traffic when half of it fails" {
    start_server '200;times=10' '503;share=0.5'
    run allowing 0 "$FETCH" url="$URL/hot" go=600
    assert_between "$(requests)" 594 600
}

@test "free repeats run out in an outage" {
    start_server 200 503
    run allowing 0 retry_ratio=0 "$FETCH" url="$URL" go=20
    assert_results "1x 0 200, 4x 0 503, 15x 7 0"
    assert_equal "$(logged '.paid_by == "bank" and .depth == 0')" 3
}

@test "successes earn their destination tokens" {
    start_server 200 /down 503
    repeat 30 url="$URL/part/{}" go
    run allowing 5 "$FETCH" "${WORDS[@]}" url="$URL/down" go=15
    assert_requests $((1 + 5 + 3)) '.target == "/down"'
    assert_equal "$(logged '.paid_by == "earned"')" 3
}

@test "the reserve lets a second destination retry beside a runaway" {
    start_server 503
    runaway=$URL
    start_server 503 200
    run -0 capped retries_per_minute=120 burst=4 log=off "$FETCH" \
        url="$runaway" go=120 url="$URL" go=2
    assert_requests 2
}

@test "an idle destination gets a probe from an empty bucket" {
    for _ in 1 2 3; do
        start_server 503
        targets+=("url=$URL" go)
    done
    run capped retries_per_minute=120 burst=1 probe_interval=500ms log="$LOG" "$FETCH" \
        "${targets[@]}" "${targets[@]}" sleep=700 "${targets[@]}"
    assert_equal "$(tail -n 3 <<<"$output" | sort -u)" "0 503"
    assert_between "$(logged '.paid_by == "probe"')" 1 6
}

@test "more healthy URLs than any table holds do not turn the cap off" {
    start_server 200 /down 503
    repeat 5000 url="$URL/{}" go
    run allowing 2 retry_ratio=0 "$FETCH" url="$URL/down" go=2 "${WORDS[@]}" url="$URL/down" go=5
    assert_requests 3 '.target == "/down"'
}

@test "observe sends everything, and predicts what enforce refuses" {
    start_server 503
    run allowing 2 mode=observe "$FETCH" url="$URL" go=7
    assert_results "7x 0 503"
    assert_equal "$(logged '.decision == "would_refuse" and .reason == "budget"')" 4
    assert_equal "$(summed would_refuse) $(summed retries_refused)" "4 0"
}

@test "off changes nothing and logs nothing" {
    start_server 503
    run allowing 0 mode=off "$FETCH" url="$URL" go=7
    assert_results "7x 0 503"
    [[ ! -s $LOG ]]
}
