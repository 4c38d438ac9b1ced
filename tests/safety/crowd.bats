#!/usr/bin/env bats
# A many-threaded storm under a real preload. `make test-asan` and `make test-tsan` run it.

load safety

@test "threads that storm by every hook keep the cap, and the JSON log's totals" {
    start_quick_server
    run -0 capped retries_per_minute=0 burst=200 retry_ratio=0 log="$LOG" \
        "$SAFETY/crowd" "${PORTS[@]}"
    assert_between "$(storm_retries)" 12 200
    assert_equal "$(summed retries_sent)" 200
    assert_equal "$(logged '.decision == "refused"')" "$(summed retries_refused)"
}

@test "threads storm under every kind of rule, on a named budget, with the readable log" {
    start_quick_server
    settings '[retrycap]' 'budget = shared' 'backoff = 1ms..2ms' 'retries_per_minute = 600' \
        '[destination dead]' 'host = 127.1.*' 'breaker = 5' 'burst = 10'
    run -0 capped "$SAFETY/crowd" "${PORTS[@]}"
    assert_contains "$output" "refused: "
}
