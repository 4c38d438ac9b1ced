#!/usr/bin/env bats
# What libcurl sends again inside one transfer.

load helpers
load clients
load http

# The connection is warm, and the server drops it once it has read the order.
post_on_dying_connection() {
    start_server 200 /orders drop 200
    run allowing "$@" "$FETCH" url="$URL/warm" go url="$URL/orders" "${HEADERS[@]}" post=order go
}

@test "the first re-send is free, and logged as an unsafe write" {
    post_on_dying_connection 0
    assert_results "2x 0 200"
    assert_requests 2 '.method == "POST"'
    assert_equal "$(logged '.layer == "transport" and .paid_by == "free" and .unsafe')" 1
}

@test "unsafe_writes = refuse stops the re-send of a POST" {
    post_on_dying_connection 5 unsafe_writes=refuse
    assert_requests 1 '.method == "POST"'
    assert_contains "${lines[1]}" "52 0 retrycap:"
    assert_reasons unsafe_write
}

@test "a POST with an idempotency key may be re-sent" {
    HEADERS=(header='Idempotency-Key: 1')
    post_on_dying_connection 5 unsafe_writes=refuse
    assert_results "2x 0 200"
    assert_equal "$(logged .unsafe)" 0
}

@test "an outer owner stops the first re-send too" {
    post_on_dying_connection 5 owner=app
    assert_requests 1 '.method == "POST"'
    assert_reasons not_owner
}

@test "a connection that the server closed while idle costs a write nothing" {
    start_server '200;hangup'
    run allowing 0 unsafe_writes=refuse "$FETCH" url="$URL" post=a go sleep=300 post=b go
    assert_results "2x 0 200"
    assert_requests 2
}

@test "the re-send of a retry is charged" {
    start_server 503 drop 200
    run allowing 1 "$FETCH" url="$URL" go=2
    assert_requests 2
    assert_equal "$(logged '.layer == "transport" and .decision == "refused"')" 1
}

@test "redirects are not re-sends" {
    start_server 200 /a '302;Location: /b' /b '307;Location: /c'
    run allowing 0 owner=app "$FETCH" url="$URL/a" follow=1 go=3
    assert_results "3x 0 200"
    assert_requests 9
    assert_equal "$(logged)" 0
}

@test "auth rounds are not re-sends" {
    start_server '401;WWW-Authenticate: Digest realm="r", nonce="n"' 200
    digest=2
    run allowing 0 owner=app unsafe_writes=refuse "$FETCH" url="$URL" user=a:b auth=$digest post=x go
    assert_results "1x 0 200"
    assert_requests 2
    assert_equal "$(logged)" 0
}

@test "nor is a request that goes again without its Expect, after a 417" {
    start_canned 'Expect: 100-continue||' 'HTTP/1.1 417 No|Content-Length: 0||'
    run allowing 0 owner=app "$FETCH" url="$URL" stream=order timeout=1500 go
    assert_equal "$(received 'PUT /')" 2
    assert_reasons ""
}
