#!/usr/bin/env bats
# What the shim writes, on standard error and as JSON Lines.

load helpers
load clients

@test "a record tells an attempt's depth, step, layer, decision and outcome" {
    start_server 503 /healthy 200
    run allowing 1 "$FETCH" url="$URL/healthy" go=2 url="$URL/orders" post=x go=3
    assert_equal "$(log_field '[.depth, .step, .layer, .decision, .reason, .outcome]')" \
        '[0,3,null,"sent",null,"transient"] [1,3,"client","sent",null,"transient"] '`
        `'[2,3,"client","refused","budget",null]'
    assert_equal "$(log_field '[.call, .series, .run]' | xargs -n1 | sort -u | wc -l)" 1
}

@test "a record names the request and the process as OpenTelemetry does" {
    start_server 503
    run allowing 0 "$FETCH" url="$URL/orders?id=1" post=x go
    run -0 jq -e --argjson port "$PORT" -s '.[0] | .v == 1
        and (.time | test("^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{6}Z$"))
        and (.time[:19] + "Z" | fromdate - now | fabs) < 120
        and (.call | test("^[0-9a-f]{16}$")) and .duration_ms >= 0
        and .["server.address"] == "127.0.0.1" and .["server.port"] == $port
        and .["http.request.method"] == "POST" and .["url.path"] == "/orders"
        and .["http.response.status_code"] == 503 and .["error.type"] == "503"
        and .["process.executable.name"] == "fetch" and .["process.pid"] > 0' "$LOG"
}

@test "every field that is written is documented" {
    start_server '429;Retry-After: 1' drop
    run tree_allowing 2 -- "$THRICE" "$FETCH" url="$URL" post=x go=15
    for field in $(jq -r 'keys[]' "$LOG" | sort -u); do
        grep -qF "\`$field\`" "$ROOT/docs/log.md" || fail "docs/log.md lacks $field"
    done
    assert_equal "$(jq -r .event "$LOG" | sort -u | xargs)" "attempt exit summary"
}

@test "healthy calls write only a summary, and nothing on standard error" {
    start_server 200
    run allowing 0 "$FETCH" url="$URL" go=25
    assert_equal "$(jq -c '[.event, .kind, .calls, .first_attempt_successes]' "$LOG")" \
        '["summary","request",25,25]'
    run capped "$FETCH" url="$URL" go=25
    assert_results "25x 0 200"
}

@test "summaries add up, for each destination" {
    start_server 503 200
    first=$URL first_port=$PORT
    start_server 503
    run allowing 3 "$FETCH" url="$first" go=4 url="$URL" go=6
    totals() {
        for field in calls first_attempt_successes retries_sent retry_successes retries_refused; do
            summed "$field" ".[\"server.port\"] == $1"
        done | xargs
    }
    assert_equal "$(totals "$first_port")" "3 2 1 1 0"
    assert_equal "$(totals "$PORT")" "1 0 2 0 3"
}

@test "a flood of refusals is folded, and its total stays exact" {
    start_server 503
    began=$SECONDS
    run allowing 2 "$FETCH" url="$URL" go=150
    assert_equal "$(logged '.decision == "refused"') $(summed retries_refused)" "147 147"
    assert_between "$(wc -l <"$LOG")" 5 $((25 + 2 * (SECONDS - began)))
}

@test "standard error gets a readable line for a refusal, and no flood" {
    start_server 503
    began=$SECONDS
    run --separate-stderr capped retries_per_minute=0 "$FETCH" url="$URL/orders" go=150
    # shellcheck disable=SC2154
    assert_matches "$stderr" "^retrycap.*127.0.0.1:$PORT/orders"
    assert_between "$(wc -l <<<"$stderr")" 1 $((22 + SECONDS - began))
}

@test "log = off writes nothing" {
    start_server 503
    run --separate-stderr capped retries_per_minute=0 log=off "$FETCH" url="$URL" go=3
    assert_results "1x 0 503, 2x 7 0"
    assert_equal "$stderr$(ls)" ""
}

@test "no secret reaches the log, standard error, the error buffer or shared state" {
    start_server '503;Set-Cookie: SECRET;body=SECRET'
    url="http://SECRET:SECRET@127.0.0.1:$PORT/hooks/SECRET0123456789abcdef/x;s=SECRET?k=SECRET#SECRET"
    for target in "$LOG" stderr; do
        run allowing 1 log="$target" budget=shared "$FETCH" url="$url" post=SECRET \
            header='Authorization: Bearer SECRET' header='Idempotency-Key: SECRET' go=3
        assert_contains "$output" "retrycap:"
        refute_contains "$output" SECRET
    done
    assert_contains "$(log_field '.["url.path"]')" "/hooks/{redacted}/x"
    run -1 grep -ra SECRET "$LOG" "$RETRYCAP_STATE_DIR"
}

@test "a long segment of plain words is kept" {
    start_server 503
    run allowing 0 "$FETCH" url="$URL/v1/customer-billing-addresses" go
    assert_equal "$(log_field '.["url.path"]')" /v1/customer-billing-addresses
}

@test "hashes are salted for each budget" {
    start_server 503
    run allowing 0 "$FETCH" url="$URL" go
    run allowing 0 "$FETCH" url="$URL" go
    assert_equal "$(log_field .call | xargs -n1 | sort -u | wc -l)" 2
}

@test "the log is printable, valid JSON whatever bytes a request holds" {
    start_server 503
    words=()
    for path in '"quote' 'back\slash' $'\xff\xfe' $'caf\xc3' é '%00%0a' "$(printf 'ab/%.0s' {1..999})"; do
        words+=("url=$URL/$path" go)
    done
    run allowing 0 "$FETCH" "${words[@]}" url="$URL" method=$'G"\\\e\xff' go
    assert_equal "$("$PYTHON" -c '
import json, sys
print(sum(json.loads(line)["event"] == "attempt" for line in open(sys.argv[1], encoding="ascii")))
' "$LOG")" 8
    run -1 env LC_ALL=C grep '[^[:print:]]' "$LOG"
}

# unwritable LOG CAUSE
unwritable() {
    run --separate-stderr allowing 2 log="$1" "$FETCH" url="$URL" go=5
    assert_equal "$stderr" "retrycap: cannot write the log $1: $2; records are being lost"
    assert_results "3x 0 503, 2x 7 0"
}

@test "a log that cannot be written is named once, and changes nothing for the program" {
    start_server 503
    unwritable /dev/full "the disk is full"
    unwritable "$PWD/missing/log.jsonl" "its folder does not exist"
    unwritable "$PWD" "it is a folder"
}

@test "a program that never retries is not told of a log that cannot be written" {
    start_server 503 200
    run --separate-stderr allowing 2 log=/dev/full "$FETCH" url="$URL/a" go url="$URL/b" go
    assert_equal "$stderr" ""
    assert_requests 2
}

@test "a FIFO that has no reader yet is not complained of" {
    start_server 503
    mkfifo fifo
    run --separate-stderr allowing 2 log="$PWD/fifo" "$FETCH" url="$URL" go=5
    assert_equal "$stderr" ""
    assert_results "3x 0 503, 2x 7 0"
}
