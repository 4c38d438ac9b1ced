#!/usr/bin/env bats
# A fleet whose Redis is well. Upper limits follow from the time that really passed.

load fleet_storms

@test "four machines that storm for 5 s send about 65 retries, not 260" {
    start_fleet 4
    began=$(now_ms)
    storm 5 1 2 3 4
    assert_between "$(retries)" 55 $((60 + $(minted 60 "$began")))
}

@test "one machine may spend what the others leave, and their first retries still go" {
    start_fleet 3 --retries-per-minute 6 --burst 60
    began=$(now_ms)
    storm 3 1
    assert_between "$(retries 1)" 45 $((50 + $(minted 6 "$began")))
    on 2 capped budget=shop "$PROGRAMS/storm" "$URL/2" 1 4
    assert_equal "$(retries 2)" 3
}

@test "a noisy machine does not starve a quiet one" {
    start_fleet 2 --retries-per-minute 240 --burst 2
    storm 6 1:16 2:1
    (($(retries 2) >= 5 && $(retries 2) * 2 >= $(retries 1))) ||
        fail "noisy: $(retries 1), quiet: $(retries 2)"
}

@test "a high rate gets through, however small the first lease" {
    start_fleet 2 --retries-per-minute 6000 --burst 100
    began=$(now_ms)
    storm 4 1:4
    assert_between "$(retries)" 250 $((100 + $(minted 6000 "$began")))
}

@test "with more members than tokens, none is kept idle, and a failure fetches one" {
    start_fleet 3 --retries-per-minute 0 --burst 2
    all_returned() { [[ $(redis hget 'retrycap:{shop}:bucket' leased) == 0 ]]; }
    wait_until all_returned
    run on 3 capped budget=shop curl -sS --retry 1 --retry-delay 2 "$URL/3/"
    assert_equal "$(retries 3)" 1
}

@test "a machine gives back what it did not use" {
    start_fleet 4 --retries-per-minute 0 --burst 400
    leased() { [[ $(redis hget 'retrycap:{shop}:bucket' leased) == "$1" ]]; }
    wait_until leased 100
    end_process TERM "${MEMBERS[4]}"
    await '.members == 3 and .tokens == 400' 1
}

@test "set on one member changes the rate for all, and reset refills the fleet" {
    start_fleet 2
    on 2 "$RETRYCAP" set shop --retries-per-minute 0 --burst 8
    assert_equal "$(fleet_of 2 '"\(.retries_per_minute) \(.burst)"')" '0 8'
    await '.retries_per_minute == 0 and .burst == 8 and .tokens <= 8' 1 2
    storm 3 1 2
    spent=$(retries)
    assert_between "$spent" 6 8
    on 1 "$RETRYCAP" reset shop
    storm 3 1 2
    assert_between "$(retries)" $((spent + 4)) 16
}

@test "a machine that disagrees on the rate is told so, and follows the fleet" {
    start_fleet 1 --retries-per-minute 30
    start_member 2 --retries-per-minute 900
    await '.state == "linked" and .error != ""' 2
    assert_contains "$(said 2)" "say 900 retries a minute (burst 900), but the fleet's 30 (burst 30)"
    assert_equal "$(fleet_of 2 .retries_per_minute)" 30
    refute_contains "$(said 1)" 'settings say'
}

@test "a program's own rate does not override the fleet's" {
    start_fleet 1 --retries-per-minute 0 --burst 4
    RETRYCAP_RETRIES_PER_MINUTE=60000 storm 2 1
    assert_between "$(retries)" 3 4
    wait_until grep -q 'say 60000 retries' "$HARNESS/said1"
}

@test "a member that has the fleet to itself brings its new rate" {
    start_fleet 1 --retries-per-minute 30
    end_process TERM "${MEMBERS[1]}"
    start_member 1 --retries-per-minute 90
    await '.state == "linked" and .retries_per_minute == 90' 1
}

@test "a state file that is removed is made again and fed" {
    start_fleet 1 --retries-per-minute 0 --burst 8
    rm "$HARNESS/machine1/budget-shop"
    await '.state == "linked" and .members == 1 and .tokens == 8' 1
}

@test "--leave puts a budget back on its own settings" {
    start_fleet 2
    run -1 on 1 bare "$RETRYCAP" fleet --budget shop --leave
    assert_contains "$output" "another \`retrycap fleet\` is feeding"
    end_process TERM "${MEMBERS[1]}"
    assert_equal "$(fleet_of 1 .state)" fallback
    on 1 "$RETRYCAP" fleet --budget shop --leave
    assert_equal "$(on 1 "$RETRYCAP" status --json --interval 0 | jq -c '.budgets[0] | [.fleet, .burst]')" \
        '[null,60]'
}
