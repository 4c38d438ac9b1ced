#!/usr/bin/env bats
# Which retries may go: the policy settings that do not involve waiting.

load helpers
load clients

# Each POST is read whole and gets no reply, on a connection of its own.
lost_writes() {
    start_server drop
    run allowing 9 "$1" "$FETCH" url="$URL" post=order "${@:2}"
}

@test "a repeated permanent failure is marked futile, and sent by default" {
    start_server 404
    run allowing 9 "$FETCH" url="$URL" fail=1 go=3
    assert_results "3x 22 404"
    assert_equal "$(logged '.futile and .outcome == "permanent"')" 2
}

@test "permanent = refuse stops it, says to give up, and spends no token" {
    start_server 404 /other 503
    run allowing 1 permanent=refuse "$FETCH" fail=1 url="$URL" go=3 url="$URL/other" go=3
    assert_results "1x 22 404, 2x 7 0, 2x 22 503, 1x 7 0"
    assert_matches "${lines[1],,}" 'retrycap:.*(give up|do not retry)'
}

@test "a 429 with x-should-retry: false is permanent" {
    start_server '429;x-should-retry: false;Retry-After: 1'
    run allowing 9 permanent=refuse "$FETCH" url="$URL" go=3
    assert_results "1x 0 429, 2x 7 0"
    assert_reasons permanent
}

@test "a certificate that is not trusted is permanent" {
    start_server --tls
    run allowing 9 permanent=refuse "$FETCH" url="$URL" go=3
    assert_results "1x 60 0, 2x 7 0"
    assert_equal "$(logged '.["error.type"] == "certificate"')" 1
}

@test "failure_statuses replaces the list" {
    start_server /listed 409 /unlisted 500
    run allowing 1 failure_statuses=409,502-504 "$FETCH" url="$URL/listed" go=4 \
        url="$URL/unlisted" go=4
    assert_results "2x 0 409, 2x 7 0, 4x 0 500"
}

@test "a repeated write that may have been applied is marked unsafe, and sent by default" {
    lost_writes unsafe_writes=budget go=3
    assert_requests 3
    assert_equal "$(logged .unsafe)" 2
}

@test "unsafe_writes = refuse stops a POST or PATCH, but not a PUT" {
    for method in POST:1 PATCH:1 PUT:3; do
        lost_writes unsafe_writes=refuse method="${method%:*}" go=3
        assert_requests "${method#*:}"
    done
    assert_reasons unsafe_write
}

@test "a steady idempotency key makes a write safe" {
    lost_writes unsafe_writes=refuse header='Idempotency-Key: 1' go=3
    assert_requests 3
}

@test "a key that changes is no key" {
    repeat 3 header= header='idempotency-key: {}' go
    lost_writes unsafe_writes=refuse "${WORDS[@]}"
    assert_requests 1
    assert_equal "$(logged '.key_changed and .reason == "unsafe_write"')" 2
}

@test "a write that was never delivered is safe" {
    dead_port
    count_connects
    run allowing 9 unsafe_writes=refuse "$FETCH" url="$URL" post=order go=3
    assert_equal "$(connects) $(logged .unsafe)" "3 0"
}

@test "a write that was delivered is unsafe, though its transfer ends with a failure to connect" {
    start_server 200 /orders crash
    run allowing 9 unsafe_writes=refuse "$FETCH" url="$URL/warm" go url="$URL/orders" post=order go=2
    assert_results "1x 0 200, 2x 7 0"
    refute_contains "${lines[1]}" retrycap:
    assert_requests 1 '.method == "POST"'
    assert_reasons unsafe_write
}

@test "max_attempts counts attempts sent, across layers and processes" {
    start_server 503
    repeat 2 new url="$URL" go=2
    run tree_allowing 60 --owner any --max-attempts 6 -- "$THRICE" "$FETCH" "${WORDS[@]}"
    assert_requests 6
    assert_reasons max_attempts
}

@test "run_allowance is a total for the whole run, however fast the bucket refills" {
    start_server 503
    run capped_run --retries-per-minute 60000 --run-allowance 3 --log "$LOG" -- \
        sh -c 'for path in a b c; do "$1" url="$2/$path" go=3; done' - "$FETCH" "$URL"
    assert_requests $((3 + 3))
    assert_reasons run_allowance
}

@test "an open breaker refuses first attempts too, for its destination alone" {
    start_server 200
    healthy=$URL
    start_server 503
    repeat 8 url="$URL/{}" go
    run allowing 9 breaker=3 "$FETCH" "${WORDS[@]}" url="$healthy" go
    assert_results "3x 0 503, 5x 7 0, 1x 0 200"
    assert_reasons breaker
}

@test "a breaker probes, stays open on failure and closes on success" {
    start_server '503;times=3' 200
    repeat 4 url="$URL/{}" go
    run capped retries_per_minute=600 breaker=2 probe_interval=1s log=off "$FETCH" \
        "${WORDS[@]:0:6}" sleep=1300 "${WORDS[@]:4}" sleep=1300 url="$URL/back" go=4
    assert_results "2x 0 503, 1x 7 0, 1x 0 503, 1x 7 0, 4x 0 200"
}

@test "a breaker works for bare connections" {
    dead_port
    count_connects
    run -0 allowing 9 breaker=2 "${DIAL[@]}" so_error "$PORT" 6
    assert_results "6x ECONNREFUSED"
    assert_equal "$(connects)" 2
}

@test "match = path catches a loop whose query and body drift" {
    start_server 503
    repeat 6 url="$URL/orders?at={}" post={} go
    run allowing 2 "$FETCH" "${WORDS[@]}"
    assert_results "6x 0 503"
    run allowing 2 match=path "$FETCH" "${WORDS[@]}" url="$URL/other" go
    assert_results "3x 0 503, 3x 7 0, 1x 0 503"
}

@test "a section overrides policy for its host and port, and the first match wins" {
    start_server 503
    other=$URL
    start_server 503
    settings '[destination exact]' "host = 127.0.0.1:$PORT" 'max_attempts = 2' \
        '[destination wide]' 'host = 127.0.0.*' 'max_attempts = 4'
    run allowing 60 "$FETCH" url="$URL" go=6 url="$other" go=6 url="http://localhost:$PORT" go=6
    assert_results "2x 0 503, 4x 7 0, 4x 0 503, 2x 7 0, 6x 0 503"
}

@test "a section's own budget draws on the general one too" {
    start_server 503
    other=$URL
    start_server 503
    settings '[destination small]' "host = *:$PORT" 'retries_per_minute = 0' 'burst = 2'
    run allowing 3 "$FETCH" url="$URL" go=6 url="$other" go=6
    assert_results "3x 0 503, 3x 7 0, 2x 0 503, 4x 7 0"
}

@test "a section can exempt a destination" {
    start_server 503
    settings '[destination exempt]' 'host = 127.0.0.1' 'mode = off'
    run allowing 0 "$FETCH" url="$URL" go=4
    assert_results "4x 0 503"
}

@test "strict limits attempts, and refuses futile and unsafe retries" {
    start_server '503;close' /gone '404;close' /lost drop
    run allowing 60 strict=true "$FETCH" url="$URL" go=5 url="$URL/gone" fail=1 go=2 \
        url="$URL/lost" post=order go=2
    assert_results "3x 0 503, 2x 7 0, 1x 22 404, 1x 7 0, 1x 52 0, 1x 7 0"
    assert_reasons "max_attempts permanent unsafe_write"
}

@test "a key set beside strict wins" {
    start_server 503
    run allowing 60 strict=true max_attempts=5 backoff=off "$FETCH" url="$URL" go=7
    assert_results "5x 0 503, 2x 7 0"
}

@test "observe reports each rule, and refuses nothing" {
    start_server '503;close' /gone '404;close' /lost drop
    run allowing 60 mode=observe strict=true "$FETCH" url="$URL" go=5 url="$URL/gone" fail=1 go=2 \
        url="$URL/lost" post=order go=2
    assert_requests 9
    assert_reasons "max_attempts permanent unsafe_write"
}
