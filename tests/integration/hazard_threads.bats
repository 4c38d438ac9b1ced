#!/usr/bin/env bats
# Threads that share a connection on which a retry is held back or refused.

load helpers
load clients
load hazard
load http

spares_the_next_connection() {
    serve "$1" '429;Retry-After: 1' /other 200
    unharmed threads descriptor-is-reused
    assert_equal "$(request_field '"\(.connection) \(.target)"' | xargs)" "1 /orders 2 /other"
}

@test "a held retry neither writes to nor breaks the next connection on its descriptor" {
    over_both spares_the_next_connection
}

@test "nor does it turn the end of a pipe on that descriptor into an error" {
    serve http '429;Retry-After: 1'
    unharmed threads descriptor-becomes-pipe
    assert_requests 1
}

@test "a descriptor is closed and connected again while its reader is stopped in the shim" {
    serve http 204
    unharmed preempted descriptor-is-reused-under-reader
    assert_requests 2
}

@test "the next connection on a descriptor is capped after a reader has jumped out of the shim" {
    serve http 503
    unharmed preempted reader-jumps-away
    assert_requests 3 '.target == "/orders"'
}

@test "a refusal raises no SIGPIPE when it wakes a reader before it has ended" {
    serve http 503
    unharmed burst=0 preempted reader-wakes-before-refusal-ends
    assert_requests 1
}

@test "the cap stays on when a thread begins to read while another's retry is held" {
    serve http '429;Retry-After: 1' 503
    unharmed threads reader-meets-held-writer
    assert_requests 3
    assert_equal "$(log_field '."http.response.status_code" // .decision')" "429 503 503 refused"
}

takes_no_reply_for_another() {
    serve "$1" '429;Retry-After: 1' 503 /other 200
    unharmed threads reply-passes-held-writer
    assert_requests 3
    assert_equal "$(logged '."url.path" == "/other"')" 0
}

@test "after a reply is read during a held retry, the retry's failure is not blamed on its request" {
    over_both takes_no_reply_for_another
}

stays_capped() {
    serve "$1" '429;Retry-After: 1' 503 /other 200
    unharmed threads storm-follows-passed-reply
    assert_requests 3 '.target == "/orders"'
}

@test "the cap stays on after a reply is read during a held retry, on a socket" { stays_capped http; }
@test "the cap stays on after a reply is read during a held retry, on TLS" { stays_capped https; }

is_cancelled() {
    serve "$1" 503
    unharmed burst=0 threads cancel-when-refused
    assert_requests 1
    assert_equal "$(logged '.decision == "refused"')" 1
}

@test "a refused write or read is still a cancellation point" {
    over_both is_cancelled
}
