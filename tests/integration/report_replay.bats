#!/usr/bin/env bats
# The replay predicts what the shim itself would do.
# shellcheck disable=SC2016

load helpers
load report

# Replaying the observed run's own settings must give its own would_refuse verdicts.
assert_predicts_itself() {
    assert_equal "$(logged '.decision == "would_refuse"')" "$1"
    assert_figure '.replay.reasons | to_entries | map([.key, .value]) | sort' \
        "$(jq -sc 'map(select(.reason)) | group_by(.reason) |
            map([.[0].reason, (map(.count // 1) | add)])' "$LOG")" --replay "$RETRYCAP_CONFIG" "$LOG"
}

observing() {
    settings '[retrycap]' 'mode = observe' 'retries_per_minute = 0' "$@"
    rm -f "$LOG"
}

@test "the replay reproduces layers, owners and limits" {
    start_server 503
    observing 'burst = 60' && stacked_storm && assert_predicts_itself 20
    observing 'burst = 3' && stacked_storm && assert_predicts_itself 23
    observing 'burst = 60' 'owner = job' && stacked_storm && assert_predicts_itself 24
    observing 'burst = 60' 'max_attempts = 4' && stacked_storm && assert_predicts_itself 23
    observing 'burst = 60' 'run_allowance = 1' && stacked_storm && assert_predicts_itself 25
}

@test "the replay keeps levels of ancestry apart" {
    start_server 503
    observing 'burst = 60'
    run capped_run --log "$LOG" -- "$SCRIPTS/thrice" "$SCRIPTS/thrice" "$PROGRAMS/fetch" url="$URL" go=3
    assert_predicts_itself 20
}

@test "the replay counts a folded flood" {
    start_server 503
    observing 'burst = 7'
    run capped_run --log "$LOG" -- "$PROGRAMS/fetch" url="$URL" go=500
    assert_predicts_itself 492
}

@test "runs that shared a named budget are replayed on one" {
    start_server 503
    observing 'burst = 3' 'budget = team'
    for _ in 1 2; do
        run capped_run --log "$LOG" -- "$PROGRAMS/fetch" url="$URL" go=4
    done
    assert_figure .replay.shared_budget true
    assert_predicts_itself "$(summed would_refuse)"
    assert_between "$(summed would_refuse)" 3 4
}

@test "the suggested settings pass check, and refuse what the replay said" {
    start_server 503
    stacked_storm --mode observe
    figure .suggested_settings >suggested.ini
    local predicted
    predicted=$(figure .replay.refused)
    run -0 "$RETRYCAP" check --config suggested.ini
    rm "$LOG"
    stacked_storm --config suggested.ini
    assert_equal "$(logged '.decision == "refused"')" "$predicted"
    assert_equal "$(requests)" $((27 + 3))
}

@test "a success that needed a refused retry is at risk" {
    small_log >"$LOG"
    settings '[retrycap]' 'max_attempts = 2'
    assert_figure '.replay | [.retries, .refused, .successes_at_risk]' '[3,1,1]' --replay "$RETRYCAP_CONFIG" "$LOG"
    assert_figure '.replay | [.refused, .successes_at_risk]' '[0,0]'
}

@test "a success that was taken back is not at risk, and its series goes on" {
    observing 'burst = 2'
    made_up 'attempt(0; 0; 1), (range(1; 5) as $depth | attempt(0; $depth; 100 * $depth) + success,
        attempt(0; $depth; 100 * $depth + 5) + {amends: true, duration_ms: 6}) | . + bare_connect' >"$LOG"
    assert_figure '.replay | [.refused, .successes_at_risk]' '[2,0]' --replay "$RETRYCAP_CONFIG" "$LOG"
}

@test "healthy calls earn tokens in the replay" {
    local failures='range(50) as $call | attempt($call; 0; 1000 + $call * 160),
        attempt($call; 1; 1010 + $call * 160) + success'
    observing 'burst = 10'
    made_up "($failures), summary(10000; 50; 0)" >"$LOG"
    assert_figure .replay.refused 40 --replay "$RETRYCAP_CONFIG" "$LOG"
    made_up "($failures), summary(10000; 1050; 1000)" >"$LOG"
    assert_figure .replay.refused 0 --replay "$RETRYCAP_CONFIG" "$LOG"
}

@test "the suggested rate leaves room for retries that helped" {
    made_up 'range(100) as $call | attempt($call; 0; $call * 100), attempt($call; 1; $call * 100 + 9) + success' >"$LOG"
    assert_contains "$(figure .suggested_settings)" "retries_per_minute = 200"
    assert_figure .replay.successes_at_risk 0
}

@test "bad settings to replay are named before any log is read" {
    settings '[retrycap]' 'brust = 3'
    run -2 "$RETRYCAP" report --replay "$RETRYCAP_CONFIG" missing
    assert_contains "$output" "settings.ini:2"
}

@test "no owner is suggested where a recovery needed two layers" {
    start_server '503;times=4' 200
    run capped_run --mode observe --log "$LOG" -- \
        sh -c 'for try in 1 2; do "$@"; done' sh "$PROGRAMS/fetch" "url=$URL" go=3
    run -0 "$RETRYCAP" report "$LOG"
    assert_contains "$output" "owner = auto"
}

@test "a report that saw only connections says so" {
    start_server 503
    run capped_run --log "$LOG" -- bash -c ': <>"/dev/tcp/127.0.0.1/$0"' "$PORT"
    run -0 "$RETRYCAP" report "$LOG"
    assert_contains "$(xargs -d '\n' <<<"$output")" "saw only connections"
}
