#!/usr/bin/env bats
# Descriptors that are closed, copied and reused where the hooks cannot see it.

load helpers
load clients
load hazard

@test "a refused connection's descriptor carries data once it is reused" {
    start_server 503
    unharmed descriptors reuse-after-refusal
    assert_requests 3
}

@test "a watched connection's descriptor carries a failing request as data once it is reused" {
    start_server 503
    unharmed burst=0 descriptors reuse-after-connect
    assert_equal "$(logged '.decision == "refused"')" 0
}

@test "a UDP socket that replaces a TCP one is not refused" {
    dead_port
    unharmed descriptors udp-replaces-tcp
}

@test "a loop that closes by system call is capped" {
    unharmed_and_capped descriptors close-by-system-call
}

@test "closing one copy of a socket leaves its error for the other" {
    dead_port
    unharmed descriptors copy-keeps-error
}

@test "a child that closes a socket leaves its error for the parent" {
    dead_port
    unharmed descriptors parent-keeps-error
}

@test "a refusal reaches a socket that is bound to a device" {
    in_namespaces --net
    "${UNSHARE[@]}" ip link add near type veth peer name far || skip "cannot create a veth pair"
    run -0 bare retries_per_minute=0 burst=2 log="$LOG" "${UNSHARE[@]}" sh -c '
        ip link add near type veth peer name far && ip address add 192.0.2.1/24 dev near &&
        ip link set lo up && ip link set far up && ip link set near up && exec env "$@"' sh \
        LD_PRELOAD="$SHIM" "$PROGRAMS/hazard_descriptors" bound-to-device 80
    assert_equal "$(logged '.decision == "refused"')" 5
}

@test "the shim holds no descriptor, and needs none to stay open" {
    unharmed_and_capped budget=shared descriptors none-is-held
    assert_equal "$(logged)" 8
}

@test "with no descriptor to spare the cap holds, and lost records are counted" {
    dead_port
    unharmed descriptors none-to-spare
    assert_equal "$(summed retries_refused)" 5
    assert_equal "$(summed lost_records)" 8
}

@test "descriptors that are not open get EBADF" {
    dead_port
    unharmed descriptors bad-descriptors
}

@test "replies that are read through the _chk twins are seen" {
    start_server 503
    unharmed descriptors fortified-reads
    assert_requests 5
    assert_equal "$(logged '."http.response.status_code" == 503')" 5
}

@test "the _chk twins still stop an overflow" {
    dead_port
    unharmed descriptors fortified-overflows
}
