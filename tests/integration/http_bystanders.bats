#!/usr/bin/env bats
# What is not a client's HTTP/1.x passes untouched, with no retry allowed.

load helpers
load clients
load http

# passes TEXT: three times on one connection, each answered as if by a failing HTTP server.
passes() {
    start_canned END "$BUSY"
    talk 0 3 "send=$1END" reply
    assert_results "3x 503"
    assert_equal "$(logged)" 0
    assert_equal "$(received END)" 3
}

@test "HTTP/2" { passes "PRI * HTTP/2.0||SM||$GET"; }
@test "Redis" { passes "*2|\$3|GET|\$1|k|$GET"; }
@test "text that merely starts with GET" { passes "GET key|$GET" && passes "GET /key|"; }
@test "framing that cannot be parsed" { passes "${POST}Content-Length: many||"; }

@test "a head of up to 64 KiB is watched, and a longer one is not" {
    passes "${POST}Padding: $(printf '%065536d' 0)||"
    start_canned '||' "$BUSY"
    talk 0 2 "send=${POST}Padding: $(printf '%065000d' 0)||" reply
    assert_results "1x 503, 1x reset+reset"
}

@test "a reply that is not HTTP" {
    start_canned '||' '-ERR unknown command|'
    talk 0 3 "send=$GET" line
    assert_results "3x -ERR unknown"
    assert_equal "$(logged)" 0
}

@test "a pipeline deeper than 16 requests" {
    start_server 503
    repeat 17 "$GET"
    batch=$(printf %s "${WORDS[@]}")
    repeat 17 reply
    talk 0 2 "send=$batch" "${WORDS[@]}"
    assert_requests 34
}

@test "files, pipes and accepted sockets that reuse a watched descriptor" {
    start_server 503
    run -0 allowing 0 sockets=enforce "$PYTHON" -S "$SCRIPTS/http_reuse.py" "$PORT"
    assert_results "6x intact"
    assert_equal "$(logged '.decision != "sent"')" 0
}
