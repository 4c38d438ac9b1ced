#!/usr/bin/env bats
# A reader and a writer thread on one connection. `make test-asan` and `make test-tsan` run it.

load safety
load ../integration/http

keeps_the_cap() {
    serve "$1" '200;body=+' /storm '503;body=!'
    run -0 capped retries_per_minute=0 burst=50 retry_ratio=0 log="$LOG" "$SAFETY/duplex" "$PORT"
    assert_equal "$output" 600
    assert_equal "$(requests '.action == "503"')" 56 # a first attempt on each connection
    assert_equal "$(summed first_attempt_successes '."server.address" == "shop"')" 600
}

@test "a reader and a writer on a plain socket keep the cap" { keeps_the_cap http; }
@test "a reader and a writer on a TLS connection keep the cap" { keeps_the_cap https; }
