#!/usr/bin/env bats
# Stacked retry layers add up, and processes that merely run side by side are no layer.

load helpers
load clients

# Three tries by the app, each of three by its client.
stack() {
    start_server 503
    repeat 3 new url="$URL" go=3
    STACK=("$FETCH" "${WORDS[@]}")
}

sent_layers() {
    log_field 'select(.decision == "sent") | .layer // "first"'
}

@test "27 attempts become 7, and the log names each layer" {
    stack
    run bare "$THRICE" "${STACK[@]}"
    assert_requests 27
    run tree_allowing 60 -- "$THRICE" "${STACK[@]}"
    assert_requests $((27 + 7))
    assert_equal "$(sent_layers)" "first client client app app job job"
    assert_equal "$(logged '.reason == "inner_layer"')" 20
    assert_equal "$(jq -cS 'select(.depth == 26) | .layers' "$LOG")" \
        '{"app":6,"client":18,"job":[{"program":"thrice","retries":2}]}'
}

@test "243 attempts become 11, with a job layer for each level of ancestry" {
    stack
    cp "$THRICE" outer
    cp "$THRICE" middle
    run tree_allowing 60 -- ./outer ./middle "$THRICE" "${STACK[@]}"
    assert_requests 11
    assert_equal "$(logged)" 243
    assert_equal \
        "$(log_field 'select(.decision == "sent" and .layer == "job") | .layers.job[.job_layer].program')" \
        "thrice thrice middle middle outer outer"
}

@test "an owner makes it 3" {
    for owner in client app job; do
        stack
        : >"$LOG"
        run tree_allowing 60 --owner "$owner" -- "$THRICE" "${STACK[@]}"
        assert_requests 3
        assert_equal "$(sent_layers)" "first $owner $owner"
    done
}

@test "owner = any leaves only the budget" {
    stack
    run tree_allowing 20 --owner any -- "$THRICE" "${STACK[@]}"
    assert_requests 21
    assert_reasons budget
}

@test "observe sends all 27, and marks the 20 that it would refuse" {
    stack
    run tree_allowing 60 --mode observe -- "$THRICE" "${STACK[@]}"
    assert_requests 27
    assert_equal "$(logged '.decision == "would_refuse"')" 20
}

@test "layers add for bare connections too" {
    dead_port
    count_connects
    run tree_allowing 60 -- "$THRICE" sh -c '"$@"; false' - "${DIAL[@]}" blocking "$PORT" 3
    assert_equal "$(connects)" 5
}

@test "suppression lapses after 10 refusals, so a restarted daemon gets through" {
    start_server '503;times=13' 200
    run tree_allowing 60 -- "$THRICE" "$FETCH" url="$URL" go=12
    assert_contains "$(results)" "13x 0 503, 10x 7 0, 1x 0 200"
    assert_equal "$(logged '.reason == "inner_layer"')" 10
}

@test "suppression lapses 10 s after the last outcome" {
    start_server 503 200
    run allowing 60 owner=job "$FETCH" url="$URL" go=2 sleep=10100 go
    assert_results "1x 0 503, 1x 7 0, 1x 0 200"
    assert_equal "$(logged '.paid_by == "bucket"')" 1
}

@test "another program, or other arguments, is no retry" {
    start_server 503
    run tree_allowing 0 -- sh -c '"$1" url="$2" go; "$1" url="$2" sleep=1 go; curl -s "$2"' - \
        "$FETCH" "$URL/"
    assert_requests 3
}

# The workers below fail one after another, and none exits until all have had their turn.
@test "xargs -P workers keep their first attempts" {
    start_server 503
    cat >worker <<'END'
sleep "0.$1"
exec "$2" url="$3" go meet=6
END
    run tree_allowing 0 -- sh -c 'seq 6 | xargs -P6 -I{} sh worker {} "$@"' - "$FETCH" "$URL"
    assert_requests 6
}

@test "make -j recipes keep their first attempts" {
    start_server 503
    printf '1 2 3 4:\n\tsleep 0.$@; %s url=%s go meet=4\n' "$FETCH" "$URL" >Makefile
    run tree_allowing 0 -- make -k -j4 1 2 3 4
    assert_requests 4
}

@test "pre-forked workers keep their first attempts, and their own repeats are retries" {
    dead_port
    count_connects
    run -0 allowing 0 "$PYTHON" -S -c '
import os, socket, sys
finish_read, finish_write = os.pipe()
for _ in range(5):
    done_read, done_write = os.pipe()
    if os.fork() == 0:
        os.close(finish_write)
        for _ in range(3):
            socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1])))
        os.write(done_write, b".")
        os.read(finish_read, 1)
        os._exit(0)
    os.read(done_read, 1)
os.close(finish_write)
for _ in range(5):
    os.wait()' "$PORT"
    assert_equal "$(connects)" 5
}
