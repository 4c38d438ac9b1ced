#!/usr/bin/env bats
# The shapes that requests and replies take, and what a refusal does to each.

load helpers
load clients
load http

CHUNKED="${POST}Transfer-Encoding: chunked||"

# capped_steps STEP... SCHEME: of three tries the server gets two, and the third breaks.
capped_steps() {
    serve "${*: -1}" 503
    talk 1 3 "${@:1:$#-1}" reply
    assert_matches "$(results)" '^2x 503, 1x reset(\+reset)+$'
    assert_requests 2
}

@test "a request that is written a byte at a time" {
    over_both capped_steps "bytes=${POST}Content-Length: 5||order"
}

@test "a request in vectors" {
    capped_steps "vector=PO^ST /orders HTTP/1.1|Ho^^st: shop|Content-Length: 5||or^der" http
    capped_steps "message=${POST}Content-^Length: 5||^order" http
}

@test "a chunked body" {
    over_both capped_steps "send=$CHUNKED" "send=2|or|" "send=3|der|" "send=0||"
}

@test "a large body" {
    over_both capped_steps "send=${POST}Content-Length: 3000000||" fill=3000000
}

@test "bodies that differ only in their last byte are different calls" {
    start_server 503
    talk 0 3 "send=${POST}Content-Length: 300001||" fill=300000 "send={}" reply
    assert_results "3x 503"
    talk 0 3 "send=$CHUNKED" "send=6|order{}|0||" reply
    assert_results "3x 503"
}

@test "a server that has part of a refused request gets a reset, not an orderly end" {
    start_canned order=1 "$BUSY"
    talk 0 2 "send=${POST}Content-Length: 7||" send=order=1 reply
    assert_results "1x 503, 1x reset+reset"
    wait_until test -s "$SERVER/endings"
    assert_equal "$(<"$SERVER/endings") $(received order=1)" "reset 1"
}

wakes_poller() {
    serve "$1" 503
    talk 0 2 limit=30 "send=$GET" poll reply
    assert_results "1x ready+503, 1x reset+ready+reset"
}

@test "a refusal wakes a client that ignores the write's error and waits to read" {
    over_both wakes_poller
}

@test "a refusal raises no SIGPIPE in a program that then shuts TLS down" {
    serve https 503
    run -0 allowing 0 "$PROGRAMS/tls_client" "$PORT" 3
    assert_results "1x 503, 2x reset"
}

@test "a TLS client that half-closes late has not given up" {
    serve https '200;delay=1.3'
    run -0 allowing 0 "$PROGRAMS/tls_client" "$PORT" 2 1100
    assert_results "2x 200"
}

pipelines() {
    serve "$1" 200 /orders 503
    talk 0 2 "send=GET /a{} HTTP/1.1|Host: shop||${GET}GET /b{} HTTP/1.1|Host: shop||" \
        reply reply reply
    assert_results "1x 200+503+200, 1x reset+200+reset+reset"
    assert_equal "$(request_field .target | xargs)" "/a1 /orders /b1 /a2"
}

@test "requests that are pipelined before a refused one get their replies" {
    over_both pipelines
}

continues() {
    serve "$1" 503
    talk 1 3 "send=${POST}Expect: 100-continue|Content-Length: 5||" head send=order reply
    assert_results "2x 100+503, 1x 100+reset+reset"
    assert_requests 2
}

@test "100 Continue is no outcome" {
    over_both continues
}

@test "a reply to HEAD has no body" {
    start_server 503
    talk 2 4 "send=HEAD / HTTP/1.1|Host: shop||" head
    assert_results "3x 503, 1x reset+reset"
    assert_equal "$(connections)" 1
}

long_replies() {
    serve "$1" '200;chunked;size=2000000' '503;chunked;size=2000000' 503
    talk 1 free_repeats=0 retry_ratio=0 4 "send=$GET" reply
    assert_results "1x 200, 2x 503, 1x reset+reset"
}

@test "long chunked replies are followed to their end" {
    over_both long_replies
}

@test "a streamed reply that ends with its connection, or is left unread, is a success" {
    start_canned '||' 'HTTP/1.1 200 OK||data: 1||' close
    talk 0 free_repeats=0 3 "send=$GET" reply close
    assert_results "3x 200"
    start_canned '||' 'HTTP/1.1 200 OK|Transfer-Encoding: chunked||1|a|'
    talk 0 free_repeats=0 3 "send=$GET" head close
    assert_results "3x 200"
    assert_equal "$(logged)" 0
}

truncated() {
    serve "$1" 'cut;size=100'
    talk 1 3 "send=$GET" reply
    assert_requests 2
    assert_equal "$(logged '.amends and .outcome == "ambiguous"')" 2
}

@test "a reply that breaks off takes its success back" {
    over_both truncated
}

@test "after an upgrade nothing is watched" {
    start_server 101 503
    talk 0 1 "send=GET / HTTP/1.1|Host: shop|Connection: Upgrade|Upgrade: other||" head \
        "send=$GET" reply "send=$GET" reply
    assert_results "1x 101+503+503"
    assert_equal "$(logged)" 0
}

@test "an upgrade that fails is a request like any other" {
    capped_steps "send=GET / HTTP/1.1|Host: shop|Connection: Upgrade|Upgrade: websocket||" http
}

@test "requests inside a CONNECT tunnel are capped, and opening it earns them nothing" {
    start_server 200 /orders 503
    talk 1 retry_ratio=1 4 "send=CONNECT shop:80 HTTP/1.1||" head "send=$GET" reply close
    assert_results "2x 200+503, 2x 200+reset+reset"
}

@test "a CONNECT that the proxy fails is capped" {
    capped_steps "send=CONNECT shop:443 HTTP/1.1||" http
    assert_equal "$(logged '."server.address" == "shop" and ."server.port" == 443')" 3
}

@test "uploads that are turned down before their bodies are not taken for each other" {
    start_canned '||' "$BUSY"
    talk 0 3 "send=${POST}Expect: 100-continue|Content-Length: 5||" reply
    assert_results "3x 503"
    assert_equal "$(logged '.depth == 0 and .outcome == "transient"')" 3
}

@test "but an SDK's retries of one are capped at the head" {
    start_canned '||' "$BUSY"
    talk 1 4 "send=${POST}Expect: 100-continue|amz-sdk-request: attempt={}|Content-Length: 5||" reply
    assert_results "2x 503, 2x reset+reset"
    assert_equal "$(received POST)" 2
}

@test "bodies that go by sendfile arrive whole, and later requests are still watched" {
    start_server 503
    talk 0 2 "send=${POST}Content-Length: 6||" "file=order{}" reply "send=$GET" reply
    assert_results "1x 503+503, 1x 503+reset+reset"
    assert_requests 2 '.body_bytes == 6'
}
