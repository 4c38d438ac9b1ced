#!/usr/bin/env bats
# A fleet that loses Redis or a member. Falling back may add one token for each machine.

load fleet_storms

# Two machines on 10 retries a second storm before, during and after an outage.
storm_through() {
    start_fleet 2 --retries-per-minute 600 --burst 200
    began=$(now_ms)
    storm 2 1:4 2:4
    "$1"
    await '.state == "fallback" and .error != ""' 1 2

    fell_back=$(now_ms)
    storm 1 1:4 2:4 # spends what was leased
    before=("$(retries 1)" "$(retries 2)")
    storm 2 1 2
    for machine in 1 2; do
        assert_between $(($(retries "$machine") - before[machine - 1])) 4 \
            $((10 + $(minted 300 "$fell_back")))
    done

    "$2"
    await '.state == "linked" and .members == 2 and .missing == 0' 1 2
    before=("$(retries)")
    storm 2 1:4 2:4
    assert_between "$(retries)" $((before[0] + 8)) $((200 + 2 + $(minted 600 "$began")))
}

kill_redis() { end_process KILL "$REDIS_PID"; }
freeze_redis() { kill -STOP "$REDIS_PID"; }
thaw_redis() { kill -CONT "$REDIS_PID"; }

@test "a Redis that is killed and restarted empty: shares, then a rejoin with no new burst" {
    storm_through kill_redis start_redis
    assert_contains "$(said 1)" 'Connection refused'
}

@test "a frozen Redis: shares, then a rejoin with no new burst" {
    storm_through freeze_redis thaw_redis
    assert_contains "$(said 1)" 'no answer within 1 s'
}

@test "a Redis that restarts from an old snapshot mints nothing, and keeps a newer rate" {
    start_fleet 1 --retries-per-minute 0 --burst 40
    redis save
    storm 2 1
    on 1 "$RETRYCAP" set shop --burst 30
    kill_redis
    start_redis
    remembered() { [[ $(redis hget 'retrycap:{shop}:bucket' burst) == 30 ]]; }
    wait_until remembered
    storm 2 1
    assert_between "$(retries)" 35 40
}

@test "a newcomer that reaches a restarted Redis first keeps neither its burst nor its rate" {
    start_fleet 1 --retries-per-minute 0 --burst 20
    storm 2 1
    kill -STOP "${MEMBERS[1]}"
    kill_redis
    start_redis
    start_member 2 --retries-per-minute 90
    await '.state == "linked" and .tokens == 90' 2
    kill -CONT "${MEMBERS[1]}"
    await '.retries_per_minute == 0 and .burst == 20 and .tokens <= 3' 2
}

@test "flushed scripts and keys are mended" {
    start_fleet 2 --retries-per-minute 7
    redis script flush
    redis flushall
    both_back() { [[ $(redis zcard 'retrycap:{shop}:members') == 2 ]]; }
    wait_until both_back
    await '.state == "linked" and .retries_per_minute == 7' 1 2
}

@test "a killed member runs on its share, which the others do without until it is back" {
    start_fleet 2 --retries-per-minute 600 --burst 20
    end_process KILL "${MEMBERS[2]}"
    await '.state == "fallback" and (.running | not)' 2
    await '.members == 2 and .missing == 1' 1
    began=$(now_ms)
    storm 4 1 2
    for machine in 1 2; do
        assert_between "$(retries "$machine")" 10 $((10 + 3 + $(minted 300 "$began")))
    done
    start_member 2
    await '.state == "linked" and .members == 2 and .missing == 0' 1 2
}

@test "restarting the fleet process again and again mints nothing" {
    start_fleet 1 --retries-per-minute 0 --burst 12
    for signal in KILL TERM KILL TERM; do
        storm 1 1
        end_process "$signal" "${MEMBERS[1]}"
        : >"$HARNESS/said1"
        start_member 1 --retries-per-minute 0 --burst 12
        wait_until grep -q linked "$HARNESS/said1"
    done
    storm 1 1
    assert_between "$(retries)" 9 12
}

@test "with Redis down from the start, --members gives a share, and it joins by itself" {
    kill_redis
    began=$(now_ms)
    start_member 1 --retries-per-minute 600 --members 10
    start_member 2
    await '.state == "fallback"' 1
    await '.state == "joining" and .error != ""' 2
    storm 3 1
    assert_between "$(retries)" 1 $((2 + $(minted 60 "$began")))
    start_redis
    await '.state == "linked" and .members == 2' 1 2
}

@test "set says so when it cannot reach the fleet, and changes nothing" {
    start_fleet 1
    kill_redis
    await '.error != ""' 1
    run -1 on 1 "$RETRYCAP" set shop --retries-per-minute 5
    assert_contains "$output" 'nothing changed: this machine has no link to the fleet: Redis at'
    end_process TERM "${MEMBERS[1]}"
    run -1 on 1 "$RETRYCAP" set shop --retries-per-minute 5
    assert_contains "$output" 'is not running here'
    assert_equal "$(fleet_of 1 .retries_per_minute)" 60
}
