#!/usr/bin/env bats
# Every other test trusts the server's counts and the runner's totals.

load helpers

status_of() {
    curl -s -o body -w '%{http_code}/%{exitcode} ' "$@" || true
}

@test "the server follows each route's script, and a new script" {
    start_server '503;times=2' 200 /faults drop reset cut hang
    assert_equal "$(status_of "$URL/[1-4]")" "503/0 503/0 200/0 200/0 "
    assert_equal "$(connections)" 1
    assert_equal "$(status_of "$URL/faults[1-3]")" "000/52 000/56 200/18 "
    assert_equal "$(status_of -m 0.3 "$URL/faults")" "000/28 "
    rescript '429;Retry-After: 7'
    assert_contains "$(curl -si "$URL")" "Retry-After: 7"
}

@test "the server counts only whole requests, and hashes chunked bodies over TLS" {
    start_server --tls '200;chunked;body=hello'
    run curl -s -m 0.5 --cacert "$CERTIFICATE" -H 'Content-Length: 9' -d short "$URL"
    assert_equal "$(printf abc | curl -s --cacert "$CERTIFICATE" -T - "$URL/up")" hello
    assert_equal "$(request_field .body_sha256)  -" "$(printf abc | sha256sum)"
}

@test "a dead port refuses until revived, and connects to it are counted" {
    dead_port
    count_connects
    run -7 bare curl -s "$URL/[1-3]"
    assert_equal "$(connects)" 3
    revive_server
    assert_equal "$(status_of "$URL")" "200/0 "
}

@test "the runner counts a crashed test program as failed" {
    printf '#!/bin/sh\necho 1..2; echo ok 1 - first; kill -KILL $$\n' >crash_test
    chmod +x crash_test
    run -1 env BUILD="$PWD" "$ROOT/tests/run" crash_test.c
    assert_equal "${lines[-1]}" "1 passed, 1 failed"
}
