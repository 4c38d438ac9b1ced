#!/usr/bin/env bats
# Bare TCP connections.

load helpers
load clients

# dead_loop_is_capped STYLE [HOST]
dead_loop_is_capped() {
    count_connects
    run -0 allowing 3 "${DIAL[@]}" "$1" "$PORT" 10 "${@:2}"
    assert_results "10x ECONNREFUSED"
    assert_equal "$(connects)" $((4 + ${POLLS:-0}))
    assert_equal "$(logged '.decision == "refused" and .layer == "app"')" 6
}

@test "a blocking loop is capped, and still sees ECONNREFUSED" {
    dead_port
    dead_loop_is_capped blocking
}

@test "a non-blocking loop that reads SO_ERROR is capped" {
    dead_port
    dead_loop_is_capped so_error
}

@test "a non-blocking loop that connects a second time is capped" {
    dead_port
    # Each second connect() goes to the kernel too, but only collects the first one's error.
    POLLS=10 dead_loop_is_capped second_connect
}

@test "a non-blocking loop that learns from a write is capped" {
    dead_port
    dead_loop_is_capped write
}

@test "a non-blocking loop that times out and closes is capped" {
    start_server --full
    count_connects
    run -0 allowing 1 "${DIAL[@]}" give_up "$PORT" 4
    assert_equal "$(connects)" 2
    assert_results "4x ETIMEDOUT"
}

@test "IPv6 is capped, blocking" {
    dead_port --host ::1
    dead_loop_is_capped blocking ::1
}

@test "IPv6 is capped, non-blocking" {
    dead_port --host ::1
    dead_loop_is_capped so_error ::1
}

@test "a v4-mapped address is the same call as its IPv4 form" {
    dead_port
    count_connects
    run -0 allowing 3 "${DIAL[@]}" so_error "$PORT" 5 ::ffff:127.0.0.1 127.0.0.1
    assert_results "5x ECONNREFUSED"
    assert_equal "$(connects)" 4
    assert_equal "$(log_field '.["server.address"]' | xargs -n1 | sort -u)" 127.0.0.1
}

@test "healthy connections all go, however the program learns of them" {
    start_server
    for style in blocking so_error second_connect write; do
        run -0 allowing 0 "${DIAL[@]}" "$style" "$PORT" 20
        assert_results "20x ok"
    done
    assert_equal "$(logged)" 0
    assert_equal "$(summed first_attempt_successes '.kind == "connect"')" 80
}

@test "falling back to another address is not retrying" {
    start_server
    dead_port --host ::1 --port "$PORT"
    count_connects
    for style in blocking so_error; do
        run -0 allowing 0 "${DIAL[@]}" "$style" "$PORT" 20 ::1 127.0.0.1
        assert_results "20x ok"
    done
    assert_equal "$(connects)" 80
    assert_equal "$(logged '.depth > 0')" 0
}

@test "a reset before the peer's first byte takes the success back" {
    start_server --on-accept reset
    run -0 allowing 3 "${DIAL[@]}" greeting "$PORT" 12
    assert_results "12x ECONNRESET"
    assert_equal "$(connections)" 4
}

@test "a loop connects once the server is back" {
    dead_port
    run -0 capped retries_per_minute=600 burst=1 log=off "$PYTHON" -S -c '
import socket, sys
for attempt in range(2000):
    if attempt == 20:
        open(sys.argv[2] + "/revive", "w").close()
    with socket.socket() as sock:
        if sock.connect_ex(("127.0.0.1", int(sys.argv[1]))) == 0:
            sys.exit(0)
sys.exit(1)' "$PORT" "$SERVER"
}

@test "UDP and Unix sockets are left alone" {
    run -0 allowing 0 "$PYTHON" -S -c '
import errno, socket
unix = socket.socket(socket.AF_UNIX)
unix.bind("socket")
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("127.0.0.1", 0))
udp.connect(udp.getsockname())  # It holds the port, and refuses all other senders.
for _ in range(10):
    assert socket.socket(socket.AF_UNIX).connect_ex("socket") == errno.ECONNREFUSED
    sender = socket.socket(type=socket.SOCK_DGRAM)
    sender.connect(udp.getsockname())
    sender.send(b"?")
    try:
        sender.recv(1)
    except ConnectionRefusedError:
        pass
unix.listen()
socket.socket(socket.AF_UNIX).connect("socket")'
    [[ ! -s $LOG ]]
}

@test "observe lets every connect through" {
    dead_port
    count_connects
    run -0 allowing 3 mode=observe "${DIAL[@]}" so_error "$PORT" 10
    assert_equal "$(connects)" 10
    assert_equal "$(logged '.decision == "would_refuse"')" 6
}
