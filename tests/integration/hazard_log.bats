#!/usr/bin/env bats
# Logging never kills, stops or blocks a program, and never writes into its data.

load helpers
load clients
load hazard

@test "a full disk under the log and the state folder" {
    in_namespaces --mount
    dead_port
    count_connects
    mkdir disk
    # shellcheck disable=SC2016
    run -0 bare "${UNSHARE[@]}" sh -c 'mount -t tmpfs -o size=8k,mode=700 none disk &&
        ! cat /dev/zero >disk/filler && exec env "$@"' sh LD_PRELOAD="$SHIM:$PRELOAD_AFTER" \
        RETRYCAP_{RETRIES_PER_MINUTE=0,BURST=2,BUDGET=shared,STATE_DIR="$PWD/disk",LOG="$PWD/disk/log"} \
        "$PROGRAMS/hazard_log" storm "$PORT"
    assert_contains "$output" "No space left on device; this program keeps a private budget"
    assert_equal "$(connects)" 3
}

@test "RLIMIT_FSIZE cuts the log, and the report reads what is written after the cut" {
    dead_port
    unharmed log file-size-limit
    assert_equal "$(stat -c %s "$LOG")" 500
    unharmed log storm
    run -0 --separate-stderr "$RETRYCAP" report --json "$LOG"
    assert_equal "$(jq .totals.retries_refused <<<"$output")" 5
}

@test "RLIMIT_FSIZE is too small for a state file" {
    dead_port
    run -0 bare prlimit --fsize=4096 env LD_PRELOAD="$SHIM" RETRYCAP_BUDGET=shared \
        "$PROGRAMS/hazard_log" storm "$PORT"
    assert_contains "$output" "File too large; this program keeps a private budget"
    assert_equal "$(ls -A "$RETRYCAP_STATE_DIR")" ""
}

@test "the log leaves no signal pending, and takes none of the program's" {
    dead_port
    unharmed log pending-signal-stays
}

@test "a FIFO with no reader as the log" {
    mkfifo fifo
    unharmed_and_capped log="$PWD/fifo" log storm
}

@test "a full FIFO as the log" {
    mkfifo fifo
    unharmed_and_capped log="$PWD/fifo" log full-fifo
}

@test "standard error is a closed pipe" {
    unharmed_and_capped log=stderr log closed-pipe
    unharmed log=/dev/stderr log closed-pipe
}

@test "standard error is a full pipe" {
    unharmed_and_capped log=stderr log full-pipe
}

@test "another writer takes the last room in the pipe" {
    dead_port
    unharmed log=stderr log crowded-pipe
}

@test "standard error is a client's socket" {
    unharmed_and_capped log=stderr log client-socket
}

@test "standard error is the journal's socket, which then fills up" {
    dead_port
    unharmed log=stderr log journal-socket
    assert_equal "$output" retrycap:
}

@test "a data file takes the place of standard error, by whatever name the log goes there" {
    dead_port
    for name in stderr /dev/stderr /dev/fd/2 /proc/self/fd/2; do
        unharmed log=$name log data-file-as-stderr
        unharmed log=$name log born-without-stderr
    done
}

@test "a log on standard output is written until a data file takes its place" {
    dead_port
    unharmed log=/dev/stdout log storm
    assert_contains "$output" '"decision":"refused"'
    unharmed log=/dev/stdout log data-file-as-stdout
}

@test "standard error is a terminal whose output is stopped" {
    unharmed_and_capped log=stderr log stopped-terminal
}

@test "a background job is not stopped for the log's line on its terminal" {
    unharmed_and_capped log=stderr log background-job
}

@test "a run's log on standard output stays out of what its script captures" {
    start_server '200;body=stock'
    # shellcheck disable=SC2016
    run -0 capped_run --log /dev/stdout -- sh -c 'echo "$(curl -s "$0")" >captured' "$URL"
    assert_equal "$(<captured)" stock
    assert_contains "$output" '"event":"exit"'
}

@test "and so it does in a script that outlives the run, whose other programs still log" {
    start_server '200;body=stock'
    mkfifo go
    # shellcheck disable=SC2016
    capped_run --log /dev/stdout -- sh -c '(read -r _ <go
        echo "$(curl -s "$0")" >captured; curl -so reply "$0"; touch finished) 3>&- &' "$URL" >out
    echo >go
    wait_until test -e finished
    assert_equal "$(<captured)" stock
    assert_contains "$(<out)" '"event":"summary"'
}

# An open breaker's refusals of first attempts are folded together, whichever process of a run makes
# them. More are killed than there are places for one kind of record, each given up after 10 s.
@test "processes that are killed while writing folded records stop neither logging nor folding" {
    start_server 503
    # shellcheck disable=SC2016
    run -0 --separate-stderr capped_run --breaker 1 --probe-interval 1h --log "$LOG" -- bash -c '
        "$@" 12 >/dev/null
        for _ in {1..16}; do
            "$@" 2 .. >/dev/null
            (($? == 137)) || exit 1
        done
        "$@" 20 && sleep 11 && "$@" 20' - "$PYTHON" -S "$SCRIPTS/killed_logging.py" "$PORT"
    assert_equal "${#lines[@]}" 2
    for pid in "${lines[@]}"; do
        assert_equal "$(logged ".\"process.pid\" == $pid and .reason == \"breaker\"")" 20
    done
    assert_between "$(logged ".\"process.pid\" == ${lines[1]} and .count > 1")" 2 20
    assert_requests 1
}
