#!/usr/bin/env bats
# The report's figures agree with what the server saw.
# shellcheck disable=SC2154

load helpers
load report

FETCH=$PROGRAMS/fetch

@test "a stacked storm is named, drawn and counted" {
    start_server 503 /health 200
    capped_run --log "$LOG" -- "$FETCH" url="$URL/health" go=20
    stacked_storm
    assert_equal "$(requests)" 27
    assert_figure '.totals | [.calls, .first_attempt_successes, .eventual_successes, .given_up,
        .retries_sent, .retries_refused, .max_depth]' '[21,20,20,1,6,20,26]'
    assert_figure '.totals.retries_by_layer' '{"transport":0,"client":18,"app":6,"job":2}'
    assert_figure '[.gaps, .runs.succeeded, .runs.failed]' '[[],1,1]'
    run -0 "$RETRYCAP" report "$LOG"
    assert_contains "${lines[0]}" "127.0.0.1:$PORT (HTTP 503): 1 failed call became 27"
    assert_contains "$output" "thrice ×3 → app ×3 → client ×3 = 27"
    assert_contains "$output" "GET 127.0.0.1:$PORT/orders by fetch"
}

@test "in observe mode what would be refused counts as sent" {
    start_server '503;times=26' 200
    stacked_storm --mode observe
    assert_figure '.totals | [.calls + .retries_sent, .would_refuse, .retries_refused]' \
        "[$(requests),20,0]"
    assert_figure '.totals | [.first_attempt_successes, .eventual_successes, .amplification]' '[0,1,27]'
    assert_figure '.runs.attempts_per_successful_run.mean' 27
}

@test "a healthy run says so" {
    start_server 200
    capped_run --log "$LOG" -- "$FETCH" url="$URL" go=5
    assert_figure '[.severity, .verdict, .findings]' '["calm","No failures and no retries in 5 calls.",[]]'
}

@test "a run in which nothing was seen is not called healthy" {
    capped_run --log "$LOG" -- true
    assert_figure '[.severity, .totals.calls]' '["unseen",0]'
}

@test "a folded flood is counted exactly" {
    start_server 503
    run capped_run --log "$LOG" --retries-per-minute 0 --burst 3 -- "$FETCH" url="$URL" go=80
    assert_between "$(wc -l <"$LOG")" 1 60
    assert_figure '.totals | [.retries_sent, .retries_refused, .max_depth]' '[3,76,79]'
}

@test "a connection that carries requests is not a call too" {
    start_server 200
    capped_run --log "$LOG" -- "$PYTHON" -c "
import urllib.request
for _ in range(4): urllib.request.urlopen('$URL').read()"
    assert_equal "$(summed calls '.kind == "connect"')" 4
    assert_figure '[.totals.calls, .destinations[].kind]' '[4,"request"]'
    assert_figure '.runs.attempts_per_successful_run.max' 4
}

@test "another program's bare connections to that port are calls" {
    made_up 'summary(10; 5; 5), (summary(10; 3; 3) + {kind: "connect", "server.address": "10.0.0.1"} |
        ., . + {"process.executable.name": "nc"})' >"$LOG"
    assert_figure '[.totals.calls, (.programs[] | .program, .calls)]' '[8,"app",5,"nc",3]'
}

@test "time is split between failed attempts and waits" {
    small_log >"$LOG"
    assert_figure '.totals | [.failed_ms, .waiting_ms, .p50_depth, .p95_depth]' '[4,1097,1,2]'
    assert_figure '.worst_calls[0] | [.path, .step, .into_run_ms, .run_ms]' '["/0",1,99,1000]'
    assert_figure '[.timeline.first_attempts, .timeline.retries_sent | add | round]' '[10,3]'
}

@test "amendments take back a success and forgive a fallback" {
    made_up '(attempt(0; 0; 1), attempt(0; 0; 2) + {amends: true, outcome: "fallback"},
        attempt(1; 0; 3) + {amends: true}, attempt(1; 1; 4) + success,
        attempt(1; 1; 5) + {amends: true} | . + bare_connect),
        summary(9; 2; 1) + {kind: "connect", retries_sent: 1}' >"$LOG"
    assert_figure '[(.totals | .calls, .eventual_successes, .given_up, .retries_sent), .gaps]' \
        '[2,1,1,1,[]]'
}

@test "without summaries the failures still count, and the report says so" {
    small_log | grep -v summary >"$LOG"
    assert_figure '.totals | [.calls, .eventual_successes, .retries_sent]' '[2,1,3]'
    assert_contains "$(figure '.gaps[0]')" "5 attempts are in no summary"
    small_log | sed -n 4,5p >"$LOG"
    assert_figure '.totals | [.calls, .eventual_successes, .given_up]' '[2,1,1]'
    assert_contains "$(figure '.gaps[1]')" "2 calls were first seen as a retry"
}

@test "failures that the shim summed up under (other) are counted once" {
    made_up 'attempt(0; 0; 1), summary(9; 7; 6) + {"server.address": "(other)", "server.port": 0}' >"$LOG"
    assert_figure '[.totals.calls, .totals.given_up, .gaps]' '[7,1,[]]'
}

@test "given-up calls come worst first, the rest are counted, and --all lists them" {
    made_up 'range(25) as $call | range($call % 13 + 1) as $depth |
        attempt($call; $depth; $call * 100 + $depth * 2)' >"$LOG"
    assert_figure '[[.given_up[].depth], .given_up_not_listed]' '[[12,11,11,10,10,9,9,8,8,7],15]'
    assert_contains "$("$RETRYCAP" report "$LOG")" "And 15 more calls; --all lists them."
    assert_figure '[(.given_up | length), .given_up_not_listed]' '[25,0]' --all "$LOG"
}

@test "figures per run are of the successful runs" {
    made_up 'range(21) as $run | (attempt($run; range($run + 1); 1), summary(5; 1; 0),
        exited(5; if $run == 20 then 1 else 0 end)) + {run: "\($run)"}' >"$LOG"
    assert_figure '.runs | [.succeeded, .most_retries, .retries_per_successful_run[("mean", "p95")],
        .attempts_per_successful_run.p95]' '[20,20,9.5,18,19]'
}

@test "a log too large to sort in memory gives exact totals" {
    "$BUILD/tests/bench/report_log" 20 >"$LOG" 2>truth
    mkdir scratch
    TMPDIR=$PWD/scratch assert_figure ".totals | contains($(<truth))" true
    assert_equal "$(ls -A scratch)" ""
    TMPDIR=$PWD/missing run -2 "$RETRYCAP" report "$LOG"
    assert_contains "$output" "$PWD/missing (TMPDIR)"
}

@test "--fail-above turns a limit into an exit status" {
    small_log >"$LOG"
    run -0 "$RETRYCAP" report --fail-above amplification=1.3,retries-per-run=3 "$LOG"
    run -1 --separate-stderr "$RETRYCAP" report --fail-above amplification=1.25 "$LOG"
    assert_equal "$stderr" "retrycap: amplification is 1.3, above the limit of 1.25"
    assert_contains "$output" "Totals"
    run -1 "$RETRYCAP" report --fail-above amplification=9,retries_per_run=2 "$LOG"
    for bad in ',' 2 depth=3 amplification= amplification=1,5 amplification=nan; do
        run -2 "$RETRYCAP" report --fail-above "$bad" "$LOG"
        assert_contains "$output" "amplification=N, retries-per-run=N"
    done
}
