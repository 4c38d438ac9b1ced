#!/usr/bin/env bats
# Correct programs whose habits the shim could mistake for failure, or trip over.

load helpers
load clients
load http

@test "a handle's borrowed options are not read until its multi handle is driven" {
    start_server 503
    run allowing 2 "$PROGRAMS/late_headers" "$URL" 5
    assert_equal "$(xargs <<<"$output")" "0 0 0 7 7"
    assert_requests 3
}

@test "a socket that is handed to stdio has not timed out" {
    run capped retries_per_minute=0 free_repeats=0 "$PYTHON" "$SCRIPTS/bystander.py" through_stdio
    assert_equal "$output" 10
}

@test "a late reset does not take back a write-only connection's success" {
    run capped retries_per_minute=0 free_repeats=0 "$PYTHON" "$SCRIPTS/bystander.py" late_reset
    assert_equal "$output" 20
}

@test "a held request is not sent on whatever has its descriptor afterwards" {
    start_server '429;Retry-After: 3'
    run capped log=off "$PYTHON" "$SCRIPTS/bystander.py" closed_while_held "$PORT"
    assert_equal "$output" "b''"
    assert_requests 1
}

@test "a reply that is read only as far as its status still has an outcome" {
    start_server 503
    run allowing 2 "$PYTHON" "$SCRIPTS/bystander.py" status_only "$PORT"
    assert_requests 3
    assert_equal "${lines[4]}" broken
}

@test "a write that a gateway may have passed on is unsafe to repeat" {
    start_server 504 /overloaded 503
    run allowing 9 unsafe_writes=refuse "$FETCH" url="$URL" post=x go=3 url="$URL/overloaded" go=3
    assert_results "1x 0 504, 2x 7 0, 3x 0 503"
}

@test "an upload goes on after a reply that another thread has read" {
    run -0 capped "$PYTHON" "$SCRIPTS/bystander.py" early_reply_to_a_large_send
    assert_equal "$output" LAST
}

@test "a TLS renegotiation between a request and its reply is not a lost reply" {
    make_certificate
    cat key.pem cert.pem >both.pem
    for library in urllib aiohttp; do # on a socket, and on memory buffers
        background "$PROGRAMS/renegotiator" both.pem order=1 >"$library"
        wait_until test -s "$library"
        run -0 --separate-stderr allowing 0 SSL_CERT_FILE=cert.pem "${CLIENT[@]}" "$library" \
            "https://127.0.0.1:$(<"$library")" 2
        assert_results "2x 200"
        assert_equal "$(tail -n+2 "$library" | xargs)" "2 1"
        assert_equal "$(logged)" 0
    done
}
