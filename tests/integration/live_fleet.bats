#!/usr/bin/env bats
# status, set and reset on a budget that is in a fleet. The second machine is another state_dir.

load helpers
load live

setup() {
    common_setup
    unset REDIS_USERNAME REDIS_PASSWORD
    background redis-server --port 0 --unixsocket "$PWD/r" --save '' --logfile redis.log
    REDIS_PID=$PID
    wait_until test -S r
    for folder in "$PWD/other" "$RETRYCAP_STATE_DIR"; do
        background "$RETRYCAP" fleet --budget team --redis "unix://$PWD/r" --state-dir "$folder" \
            --retries-per-minute 0 --burst 40
    done
    wait_until is_shown '.budgets[0].fleet | .state == "linked" and .members == 2'
}

@test "status shows the fleet, and set and reset reach every machine" {
    run -0 "$RETRYCAP" status --interval 0
    assert_contains "$output" "team: enforce, 40 of 40 tokens, 0 a minute for the fleet"
    assert_contains "$output" "fleet: linked, 2 members"
    run -0 "$RETRYCAP" status --prometheus
    promtool check metrics <<<"$output"
    assert_contains "$output" 'retrycap_fleet_members{scope="named",budget="team"} 2'

    run -0 "$RETRYCAP" set team --burst 90
    assert_contains "$output" "40 of 90 tokens"
    run -0 "$RETRYCAP" reset team
    RETRYCAP_STATE_DIR=$PWD/other wait_until is_shown '.budgets[0] | [.tokens, .burst] == [90, 90]'
}

@test "without Redis status shows the share, and set changes nothing" {
    kill "$REDIS_PID"
    wait_until is_shown '.budgets[0].fleet.state == "fallback"'
    run -0 "$RETRYCAP" status --interval 0
    assert_matches "$output" "as its share.*fleet: fallback, 2 members.*fleet, .* ago: "
    run -1 "$RETRYCAP" set team --burst 4 --mode off
    assert_contains "$output" "the mode was left as it is"
    assert_equal "$(shown '.budgets[0] | [.mode, .fleet.burst]')" '["enforce",40]'
}
