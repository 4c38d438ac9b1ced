#!/usr/bin/env bats
# One budget for many threads and processes.

load helpers
load clients

# member PATH [key=value...]: a process on the budget named "team" that tries a call 10 times.
member() {
    run --separate-stderr capped budget=team log=off "${@:2}" "$FETCH" url="$URL$1" go=10
}

# Each member has a private budget of 2, says so once, and leaves the file alone.
state_file_is_distrusted() {
    before=$(cksum <"$STATE_FILE")
    for path in /a /b; do
        member "$path" retries_per_minute=0 burst=2 log=stderr
        assert_results "3x 0 503, 7x 7 0"
        # shellcheck disable=SC2154
        assert_equal "$(grep -c "budget-team" <<<"$stderr")" 1
    done
    assert_equal "$(cksum <"$STATE_FILE")" "$before"
}

drained_state_file() {
    start_server 503
    member /drain retries_per_minute=0 burst=2
    STATE_FILE=$RETRYCAP_STATE_DIR/budget-team
    assert_equal "$(stat -c %a "$STATE_FILE")" 600
}

@test "the cap is exact across 32 processes of 8 threads" {
    start_server 503
    run -0 tree_allowing 300 -- sh -c 'for _ in $(seq 32); do "$@" & done; wait' - \
        "$PROGRAMS/storm" "$URL" 8 6
    assert_equal "$(request_field .target | sort -u | wc -l)" 256
    assert_requests $((256 + 300))
    assert_equal "$(logged '.decision == "refused"')" $((256 * 5 - 300))
    assert_equal "$(summed retries_sent)" 300
}

@test "unrelated processes that race to create a named budget share it" {
    start_server 503
    run -0 bare sh -c 'for _ in $(seq 12); do env "$@" & done; wait' - LD_PRELOAD="$SHIM" \
        RETRYCAP_{BUDGET=team,RETRIES_PER_MINUTE=0,BURST=10,LOG=off} "$PROGRAMS/storm" "$URL" 2 4
    assert_requests $((24 + 10))
    assert_equal "$(ls -A "$RETRYCAP_STATE_DIR")" budget-team
}

@test "different names are different budgets" {
    start_server 503
    member /a retries_per_minute=0 burst=2
    member /b retries_per_minute=0 burst=2 budget=other
    assert_requests 6
}

@test "a run's budget reaches through make, a shell and a child that closes all descriptors" {
    start_server 503
    cat >child.py <<'END'
import os, sys
os.closerange(0, 1 << 16)
os.execv(sys.argv[1], sys.argv[1:])
END
    printf 'all:\n\t-%s url=%s/a go=3\n\t-%s child.py %s %s/b 1 9\n' \
        "$FETCH" "$URL" "$PYTHON" "$PROGRAMS/storm" "$URL" >Makefile
    run tree_allowing 3 -- make
    assert_requests $((2 + 3))
    assert_equal "$(ls -A "$RETRYCAP_STATE_DIR")" ""
}

@test "a bare preload gives each program that it executes a budget of its own" {
    start_server 503
    run allowing 2 sh -c '"$1" url="$2/a" go=9; "$1" url="$2/b" go=9' - "$FETCH" "$URL"
    assert_requests 6
}

@test "a bare preload shares its budget with its forks" {
    dead_port
    count_connects
    run -0 allowing 3 "$PYTHON" -S -c '
import os, socket, sys
child = os.fork()
for _ in range(10):
    socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1])))
if child:
    os.wait()
    os._exit(0)
import time
time.sleep(1)' "$PORT"
    assert_equal "$(connects)" $((2 + 3))
}

@test "a stopped or killed member blocks nobody" {
    start_server 503 /hang hang
    for signal in STOP KILL; do
        background env LD_PRELOAD="$SHIM" RETRYCAP_{BUDGET=team,RETRIES_PER_MINUTE=0,BURST=2} \
            "$FETCH" url="$URL/hang/$signal" go
        wait_until grep -q "$signal" "$SERVER/requests"
        kill -"$signal" "$PID"
    done
    member /a
    assert_results "3x 0 503, 7x 7 0"
}

@test "a state file of the wrong size is not trusted" {
    drained_state_file
    truncate -s 4096 "$STATE_FILE"
    state_file_is_distrusted
}

@test "a state file with holes gets its blocks before it is used, since a hole can raise SIGBUS" {
    drained_state_file
    has_holes() { (($(stat -c '%b * %B < %s' "$STATE_FILE"))); }
    cp --sparse=always "$STATE_FILE" sparse
    mv sparse "$STATE_FILE"
    has_holes || skip "this file system has no holes"
    member /b
    assert_results "1x 0 503, 9x 7 0"
    run ! has_holes
}

@test "a state file of another version is not trusted" {
    drained_state_file
    printf '\x7f' | dd of="$STATE_FILE" bs=1 seek=8 conv=notrunc status=none
    state_file_is_distrusted
}

@test "a state file that others can write is not trusted" {
    drained_state_file
    chmod 666 "$STATE_FILE"
    state_file_is_distrusted
}

@test "another user's state file is not trusted" {
    ((EUID == 0)) || skip "only root can give a file away"
    drained_state_file
    chown 65534 "$STATE_FILE"
    state_file_is_distrusted
}

@test "a member that sets no rate takes the budget as it is" {
    drained_state_file
    member /a
    assert_results "1x 0 503, 9x 7 0"
}

@test "a newer member with a larger burst gains no token" {
    drained_state_file
    member /a retries_per_minute=0 burst=50
    assert_results "1x 0 503, 9x 7 0"
}

@test "a newer member with a smaller burst retunes the budget for all" {
    start_server 503 /healthy 200
    member /healthy retries_per_minute=0 burst=50
    member /healthy retries_per_minute=0 burst=2
    start_server 503
    member /a
    assert_results "3x 0 503, 7x 7 0"
}

@test "a newer member with a higher rate retunes the budget for all" {
    drained_state_file
    member /a retries_per_minute=6000 burst=20
    sleep 0.3
    member /b
    assert_results "10x 0 503"
}
