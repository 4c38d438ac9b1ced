# For tests of `retrycap report`. Load it after helpers.
# shellcheck shell=bash disable=SC2034

# figure JQ_EXPRESSION [ARGUMENT...]: its value in the JSON report, of $LOG if no argument is given.
figure() {
    local arguments=("${@:2}")
    "$RETRYCAP" report --json "${arguments[@]:-$LOG}" | jq -cr "$1"
}

# assert_figure JQ_EXPRESSION EXPECTED [ARGUMENT...]
assert_figure() {
    assert_equal "$(figure "$1" "${@:3}")" "$2"
}

assert_findings() {
    assert_figure '[.findings[].id] | join(" ")' "$1"
}

# made_up JQ_EXPRESSION: prints the records that it yields, for cases that turn on exact times.
# attempt(CALL; DEPTH; MS) is a 503 that ended MS into the log; `+ {...}` changes its fields.
made_up() {
    jq -nc '
        def at($ms): {v: 1, run: "a", "process.executable.name": "app",
            time: ((1800000000 + ($ms / 1000 | floor) | todate[:-1]) + "." +
                   (1000 + ($ms | floor) % 1000 | tostring[1:]) + "000Z")};
        def place: {"server.address": "api.test", "server.port": 443};
        def attempt($call; $depth; $ms): at($ms) + place + {event: "attempt",
            call: "\($call)", series: "\($call + 1)", depth: $depth, step: ($call + 1),
            decision: "sent", outcome: "transient", duration_ms: 1, "url.path": "/\($call)",
            "http.request.method": "GET", "http.response.status_code": 503, "error.type": "503"} +
            if $depth > 0 then {layer: "app", layers: {app: $depth}, paid_by: "bucket"} else {} end;
        def success: {outcome: "success", "http.response.status_code": 200, "error.type": null};
        def refused($reason): {decision: "refused", reason: $reason, outcome: null, paid_by: null,
            duration_ms: null, "http.response.status_code": null, "error.type": null};
        def bare_connect: {"http.request.method": null, "url.path": null};
        def summary($ms; $calls; $successes): at($ms) + place + {event: "summary", kind: "request",
            span_ms: $ms, calls: $calls, first_attempt_successes: $successes};
        def exited($ms; $status): at($ms) + {event: "exit", status: $status, duration_ms: $ms};
        '"$1"
}

# A whole log of 10 calls: 8 healthy, one saved by its second retry, one given up after one.
small_log() {
    made_up 'attempt(0; 0; 100), attempt(0; 1; 300), attempt(1; 0; 400),
        attempt(0; 2; 700) + success, attempt(1; 1; 900),
        summary(1000; 10; 8) + {retries_sent: 3, retry_successes: 1}, exited(1000; 0)'
}

# stacked_storm [FLAG...]: 3 x 3 x 3 attempts at $URL/orders under `retrycap run`.
stacked_storm() {
    local try=(new "url=$URL/orders" go=3)
    run capped_run --log "$LOG" "$@" -- \
        "$SCRIPTS/thrice" "$PROGRAMS/fetch" "${try[@]}" "${try[@]}" "${try[@]}"
}
