#!/usr/bin/env bats
# The shim in $BUILD, which is for another processor or C library, under a real preload. $RUNNER is
# the emulator, if it needs one.

load ../integration/helpers
load ../integration/clients

# redial ATTEMPTS: on a bucket of 3 retries that never refills. The file `trace` gets each connect()
# that reaches the kernel.
redial() {
    local runner preload=LD_PRELOAD
    read -ra runner <<<"${RUNNER:-}"
    # The emulator is this machine's program, and must not load the shim itself.
    [[ ! ${RUNNER:-} ]] || preload=QEMU_SET_ENV=LD_PRELOAD
    touch "$LOG"
    bare retries_per_minute=0 burst=3 log="$LOG" \
        strace -f -o trace -e trace=connect -E "$preload=$SHIM" \
        "${runner[@]}" "$BUILD/tests/portability/redial" "$PORT" "$1"
}

@test "a connect loop is capped, and still sees ECONNREFUSED" {
    dead_port
    run -0 redial 10
    assert_results "10x refused"
    assert_equal "$(grep -cF "htons($PORT)" trace)" 4
    assert_equal "$(logged '.decision == "refused"')" 6
}

@test "a loop on HTTP 503 is capped" {
    start_server 503
    run -0 redial 10
    assert_results "4x 503, 6x cut"
    assert_requests 4
}

@test "a healthy loop is left alone" {
    start_server 200
    run -0 redial 10
    assert_results "10x 200"
    assert_equal "$(logged)" 0
    assert_equal "$(summed first_attempt_successes '.kind == "request"')" 10
}

@test "the settings file is read, and a named budget is shared" {
    start_server 503
    settings '[retrycap]' '  budget = shared ; with the next program'
    redial 10
    redial 10
    assert_requests 4
}
