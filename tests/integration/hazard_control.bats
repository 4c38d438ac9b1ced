#!/usr/bin/env bats
# The hooks, entered and left in every way that C allows.

load helpers
load clients
load hazard

@test "another library's constructor and destructor are capped, and logged in full" {
    dead_port
    count_connects
    PRELOAD_AFTER+=:$PROGRAMS/libhazard_early.so
    unharmed EARLY_PORT="$PORT" loader nothing
    assert_equal "$(connects)" 3
    assert_equal "$(logged)" 32
    assert_equal "$(summed retries_refused)" 29
}

@test "a signal handler connects in the middle of a hook" {
    dead_port
    unharmed control handler-interrupts-hooks
    assert_equal "$(summed retries_sent)" 2
}

@test "a signal handler connects in the middle of malloc" {
    unharmed_and_capped control handler-interrupts-malloc
}

@test "a child that is forked under storming threads is not left a lock" {
    dead_port
    unharmed control fork-under-threads
    assert_equal "$(summed retries_sent)" 2
    assert_between "$(logged '.decision == "refused"')" 30 100000
}

@test "a vfork child's close leaves its parent's connect watched" {
    unharmed_and_capped control vfork-child-closes
}

@test "a thread is cancelled in connect" {
    dead_port
    unharmed control cancel-in-connect
    assert_equal "$(logged '.decision == "refused"')" 5
}

@test "a thread is cancelled while it waits for a reply" {
    start_server hang
    unharmed control cancel-in-read
}

@test "a refused connect is still a cancellation point" {
    dead_port
    unharmed probe_interval=0 control cancel-refused-loop
}

@test "leaving connect by longjmp is a time-out, and later loops are capped" {
    dead_port
    unharmed burst=3 control longjmp-from-connect
    assert_equal "$(logged '."error.type" == "timeout"')" 2
    assert_equal "$(logged '.decision == "refused"')" 5
}

@test "a longjmp from inside the shim leaves it working" {
    dead_port
    count_connects
    unharmed control longjmp-from-anywhere
    assert_equal "$(connects)" 0
}

@test "a program's alarm still ends a request that the shim holds back" {
    start_server '429;Retry-After: 3' hang
    unharmed control alarm-ends-request
}

@test "a 16 KB stack carries a connect through failure, refusal and both logs" {
    dead_port
    unharmed control small-stack-connects
    assert_equal "$(logged)" 30
    unharmed log=stderr control small-stack-connects
    assert_contains "$output" "refused: the retry budget is spent"
}

@test "a 16 KB stack carries a request through failure, refusal and both logs" {
    start_server 503
    unharmed control small-stack-asks
    assert_requests 3
    unharmed log=stderr control small-stack-asks
    assert_contains "$output" "refused: the retry budget is spent"
}

@test "a call that succeeds keeps errno, even when the log fails" {
    start_server 503
    unharmed log=/dev/full control errno-survives
    assert_requests 3
    unharmed log="$PWD/missing/log" control errno-survives
}
