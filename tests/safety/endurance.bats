#!/usr/bin/env bats
# Long runs under abuse. `make test-endurance` runs them.

load safety

export TIME_LIMIT=600

@test "1,000 SIGKILLs and 1,000 SIGSTOPs: no hang, the cap holds, the log stays readable" {
    start_quick_server
    # The dead port's retries take no token, so the server sees all that the budget gives out.
    settings '[retrycap]' 'budget = shared' 'retries_per_minute = 6000' 'burst = 100' "log = $LOG" \
        'owner = any' 'probe_interval = 0' '[destination dead]' 'host = 127.1.*' 'max_attempts = 1'
    began_ms=$(date +%s%3N)
    run -0 bare "$SAFETY/chaos" 1 1000 env LD_PRELOAD="$SHIM" \
        "$SAFETY/member" "${PORTS[@]}" 1000000
    cap=$((100 + ($(date +%s%3N) - began_ms) / 10))
    # The cap is what binds. A token is lost when its member is killed before it has sent, or when
    # the machine stalls for more than the second that fills the bucket.
    assert_between "$(storm_retries)" $((cap * 85 / 100)) "$cap"
    refused=$(jq -Rn '[inputs | fromjson? | select(.reason == "budget") | .count // 1] | add' "$LOG")
    assert_between "$refused" $((cap / 4)) 100000000

    last_member="select(.\"process.pid\" == $output and .event == \"summary\")"
    assert_equal "$(jq -Rn "[inputs | fromjson? | $last_member | .calls + .retries_sent +
        .retries_refused] | add" "$LOG")" 2200

    # The kernel may cut a killed process's write at the end of a page.
    torn=$(jq -Rn '[inputs | try (fromjson | empty) catch 1] | length' "$LOG")
    assert_between "$torn" 0 20
    run -0 --separate-stderr "$RETRYCAP" report --json "$LOG"
    assert_between "$(jq .totals.retries_sent <<<"$output")" 1 "$cap"
    measured "$(storm_retries) retries, cap $cap, $refused more logged as refused; $torn of $(wc -l <"$LOG") lines cut"
}

@test "ten times the table sizes: memory stays flat, and a storm stays capped" {
    start_quick_server
    run -0 capped retries_per_minute=0 burst=5 retry_ratio=0 log="$LOG" \
        "$SAFETY/soak" "${PORTS[@]}"
    assert_equal "${#lines[@]}" 11
    assert_between "${lines[10]}" 1 $((lines[1] + 64))
    assert_equal "$(storm_retries)" 5
    measured "KiB written to after each round: ${lines[*]}"
}
