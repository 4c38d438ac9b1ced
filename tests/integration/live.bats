#!/usr/bin/env bats
# `retrycap status`, on budgets that real programs have drawn on.
# shellcheck disable=SC2154

load helpers
load clients
load live

@test "an empty or missing folder has no budgets, and is not created" {
    run -0 "$RETRYCAP" status --state-dir "$PWD/missing"
    assert_contains "$output" "No budgets in $PWD/missing"
    [[ ! -e missing ]]
    assert_equal "$(shown '.budgets | length')" 0
    "$RETRYCAP" status --prometheus | promtool check metrics
}

@test "all three forms count what the server saw" {
    start_server 200 /down 503
    member /up 4 retries_per_minute=0 burst=3
    member /down 10 retry_ratio=0
    assert_requests 8
    assert_equal "$(shown '.budgets[] | [.name, .scope, .mode, .tokens, .burst]')" \
        '["team","named","enforce",0,3]'
    local totals='{"calls":5,"failures":4,"retries_sent":3,"retries_refused":6,"would_refuse":0}'
    assert_equal "$(shown '.budgets[0].totals')" "$totals"
    assert_equal "$(shown ".budgets[0].destinations[] | select(.port == $PORT).totals")" "$totals"

    run -0 "$RETRYCAP" status --interval 0
    assert_equal "${lines[0]}" "team: enforce, 0 of 3 tokens, 0 a minute"
    assert_matches "$output" "127.0.0.1:$PORT +5 +4 +3 +6 +0"

    run -0 "$RETRYCAP" status --prometheus
    promtool check metrics <<<"$output"
    assert_contains "$output" 'retrycap_retries_refused_total{scope="named",budget="team"} 6'
    assert_contains "$output" "destination=\"127.0.0.1:$PORT\",kind=\"request\"} 5"
}

@test "rates count only what happens during the interval" {
    start_server 503
    member /old 10 retries_per_minute=0 burst=3
    run -0 "$RETRYCAP" status --json --interval 50ms
    assert_equal "$(jq '[.budgets[0].per_minute[]] | add' <<<"$output")" 0

    storm
    wait_until is_shown '.budgets[0].totals.retries_refused > 10'
    local before after
    before=$(shown '.budgets[0].totals.retries_refused')
    run -0 "$RETRYCAP" status --json
    after=$(jq '.budgets[0].totals.retries_refused' <<<"$output")
    assert_between "$(jq '.budgets[0].per_minute.retries_refused * .interval_s / 60 | round' \
        <<<"$output")" 1 $((after - before))
}

@test "a run shows while it lives, and a killed one does not" {
    start_server 503
    idle_run --retries-per-minute 0 --burst 2
    touch go
    wait_until test -e tried
    assert_equal "$(shown '.budgets[] | [.scope, .totals.retries_sent, .runs[0].pid,
        .runs[0].program, .runs[0].max_depth]')" "[\"run\",2,$PID,\"sh\",9]"
    kill -KILL "$PID"
    touch end
    wait_until is_shown '.budgets == []'
}

@test "a run on a named budget is a member of it" {
    start_server 503
    idle_run --budget team
    assert_equal "$(shown '[.budgets[] | [.name, .runs[].pid]]')" "[[\"team\",$PID]]"
    run -0 "$RETRYCAP" status --interval 0 "$PID"
    assert_matches "$output" "^team: .*run [0-9a-f]{8}: sh, pid $PID"
}

@test "open breakers and lost records are shown" {
    start_server 503
    member /a 5 breaker=2 probe_interval=1h log=/dev/full
    is_shown '.budgets[0] | .open_breakers == 1 and .lost_records > 0'
    run -0 "$RETRYCAP" status --interval 0
    assert_contains "$output" "breaker open: 127.0.0.1:$PORT, 2 failures in a row, probe in"
    assert_matches "$output" "[0-9]+ lost log record"
}

@test "the worst destinations come first, and evicted ones stay in the total" {
    start_server 200 /down 503
    repeat 700 "url=http://host{}.test/" go
    run -0 capped budget=team log=off "$FETCH" proxy="$URL" "${WORDS[@]}"
    member /down 3
    assert_equal "$(shown '.budgets[0] | [.totals.calls, .destinations[0].port]')" "[701,$PORT]"
    local count
    count=$(shown '.budgets[0].destinations | length')
    assert_between "$count" 6 512
    run -0 "$RETRYCAP" status --interval 0
    assert_contains "$output" "and $((count - 5)) more"
    run -0 "$RETRYCAP" status --interval 0 --all
    assert_equal "$(grep -c '\.test:80' <<<"$output")" $((count - 1))
}

@test "hosts that differ only past the cut give no duplicate metric" {
    start_server 200
    local long
    long=$(printf 'abcdefghi.%.0s' {1..14})
    run -0 capped budget=team "$FETCH" proxy="$URL" url="http://${long}a/" go url="http://${long}b/" go
    assert_equal "$(shown '[.budgets[0].destinations[].totals.calls]')" '[2]'
}

@test "a program's name stays text in every form" {
    local name=$'a"b\\\e[2J\n\xff'
    ln -s /bin/sh "$name"
    SHELL_FOR_RUN=./$name idle_run
    assert_equal "$(shown '.budgets[0].runs[0].program')" 'a"b\%1B[2J%0A%FF'
    run -0 "$RETRYCAP" status --interval 0
    assert_contains "${lines[0]}" 'a"b\%1B[2J%0A%FF: enforce'
    run -0 "$RETRYCAP" status --prometheus
    promtool check metrics <<<"$output"
    assert_contains "$output" 'program="a\"b\\%1B[2J%0A%FF"'
}

@test "a bad state file is named and skipped" {
    start_server 200
    member / 1
    cd "$RETRYCAP_STATE_DIR"
    echo junk >budget-short
    head -c "$(stat -c %s budget-team)" /dev/zero >budget-zeros
    mkfifo budget-pipe
    ln -s budget-team budget-link
    cp budget-team $'budget-\e[2J'
    run -0 --separate-stderr bare "$RETRYCAP" status --json --interval 0
    assert_equal "$(jq -c '[.budgets[].name, (.skipped | length)]' <<<"$output")" '["team",5]'
    for name in short zeros pipe link '%1B[2J'; do
        assert_contains "$stderr" "skipped $PWD/budget-$name: "
    done
}

@test "noise behind a valid header still gives valid output, and is left as it was" {
    start_server 200
    member / 1
    local file=$RETRYCAP_STATE_DIR/budget-team before
    for seed in 1 2 3; do
        "$PYTHON" -S -c 'import random, sys
with open(sys.argv[1], "r+b") as state:
    size = len(state.read())
    state.seek(24)
    state.write(random.Random(sys.argv[2]).randbytes(size - 24))' "$file" "$seed"
        before=$(cksum <"$file")
        is_shown '.budgets[0].destinations | length > 400'
        "$RETRYCAP" status --prometheus >samples
        promtool check metrics <samples
        "$RETRYCAP" status --all --interval 1ms >text
        run -1 env LC_ALL=C grep -q '[^ -~]' text samples
        assert_equal "$(cksum <"$file")" "$before"
    done
}

@test "bad usage names its cause" {
    run -2 "$RETRYCAP" status --json --prometheus
    assert_contains "$output" "choose one"
    run -2 "$RETRYCAP" status --interval soon
    assert_contains "$output" '"soon" is not a duration'
    run -2 "$RETRYCAP" status nobody
    assert_contains "$output" 'no budget or run is called "nobody"'
}

@test "a mistyped name in fleet --leave makes no budget" {
    run -0 "$RETRYCAP" fleet --budget taem --leave
    assert_contains "$output" "no such budget"
    assert_equal "$(shown .budgets)" "[]"
}
