#!/usr/bin/env bats
# Each finding is made when it is due, with its evidence, and not otherwise.
# shellcheck disable=SC2016

load helpers
load report

observed() {
    run capped_run --mode observe --log "$LOG" "$@"
}

evidence() {
    figure ".findings[] | select(.id == \"$1\") | .evidence"
}

@test "futile retries" {
    start_server 404
    observed -- "$PROGRAMS/fetch" url="$URL/gone" fail=1 go=3
    assert_findings futile
    assert_matches "$(evidence futile)" "^2 retries of 1 call .*/gone by fetch, 2 retries \(HTTP 404\)"
    assert_contains "$(figure .suggested_settings)" "permanent = refuse"
}

@test "unsafe writes and changing keys" {
    start_server drop
    observed -- "$PROGRAMS/fetch" url="$URL/pay" post=1 header='Idempotency-Key: a' go \
        new url="$URL/pay" post=1 header='Idempotency-Key: b' go
    assert_findings "unsafe_write key_changed"
    assert_contains "$(evidence unsafe_write)" "POST 127.0.0.1:$PORT/pay"
    assert_figure '.replay.reasons' '{"unsafe_write":1}'
}

@test "an ignored Retry-After" {
    start_server '429;Retry-After: 100'
    observed -- "$PROGRAMS/fetch" url="$URL" go=2
    assert_findings retry_after_ignored
    assert_contains "$(evidence retry_after_ignored)" "asked to wait 100 s"
    made_up 'attempt(0; 0; 0) + {retry_after_ms: 1000}, attempt(0; 1; 1001)' >"$LOG"
    assert_findings ""
}

@test "early calls that starve later ones" {
    start_server 503
    observed --retries-per-minute 0 --burst 6 -- "$PROGRAMS/fetch" url="$URL/early" go=8 url="$URL/late" go=2
    assert_matches "$(evidence starved)" "^1 call .*/late by fetch, step 2, after .*/early by fetch .* depth 6"
    assert_contains "$(figure .suggested_settings)" "max_attempts = 5"
}

@test "a loop has no backoff if it does not pause, or its pause never grows" {
    made_up 'range(6) as $depth | attempt(0; $depth; 6 * $depth)' >"$LOG"
    assert_contains "$(evidence no_backoff)" "5 retries with a mean pause of 5 ms"
    made_up 'range(10) as $depth | attempt(0; $depth; 500 * $depth)' >"$LOG"
    assert_findings no_backoff
    made_up 'range(10) as $depth | attempt(0; $depth; 30 * pow(2; $depth))' >"$LOG"
    assert_findings ""
}

@test "retries in lockstep, but not those with jitter" {
    made_up 'range(8) as $call | attempt($call; 0; $call), attempt($call; 1; 1001 + $call)' >"$LOG"
    assert_contains "$(evidence lockstep)" "8 calls to api.test:443 failed together and all came back after 1 s"
    made_up 'range(8) as $call | attempt($call; 0; $call), attempt($call; 1; 750 + 35 * $call)' >"$LOG"
    assert_findings ""
}

@test "a retry rate that rises, but not a steady one" {
    made_up 'range(90) as $call | ($call | sqrt * 6000) as $ms |
        attempt($call; 0; $ms), attempt($call; 1; $ms + 60) + success' >"$LOG"
    assert_findings rising
    made_up 'range(90) as $call | attempt($call; 0; $call * 600), attempt($call; 1; $call * 600 + 60)' >"$LOG"
    assert_findings ""
}

@test "calls that were given up too soon to fail are no all-clear" {
    made_up 'summary(1000; 10; 3)' >"$LOG"
    assert_contains "$(figure .verdict)" "But 7 calls had no outcome"
}

@test "lost records are named as a gap" {
    made_up 'summary(1000; 10; 10) + {lost_records: 4}' >"$LOG"
    assert_contains "$(figure '.gaps[]')" "4 records were lost"
}
