#!/usr/bin/env bats
# The figures in docs/fleet.md. Run it with `make bench-fleet`, on an idle machine.

load ../integration/fleet_storms

show() {
    echo "# $*" >&3
}

begin() {
    redis config resetstat >/dev/null
    BEGAN=$(now_ms)
}

# show_load MACHINES
show_load() {
    redis info commandstats | awk -F'[:=,]' -v machines="$1" -v ms=$(($(now_ms) - BEGAN)) '
        /^cmdstat_evalsha/ { calls = $3; usec = $5; next }
        /^cmdstat/ && !/config|info/ { inner += $3 }
        END { printf "# %.2f commands a second from each machine; %.0f us and %.1f inner " \
            "commands each\n", calls * 1000 / ms / machines, usec / calls, inner / calls }' >&3
}

# measure_storm MACHINES SECONDS RATE BURST
measure_storm() {
    start_fleet "$1" --retries-per-minute "$3" --burst "$4"
    mapfile -t machines < <(seq "$1")
    begin
    storm "$2" "${machines[@]}"
    limit=$(($4 + $3 * ($(now_ms) - BEGAN) / 60000))
    show_load "$1"
    mapfile -t each < <(for machine in "${machines[@]}"; do retries "$machine"; done | sort -n)
    show "$(retries) retries, from ${each[0]} to ${each[-1]} a machine; burst + rate x T is $limit"
    assert_between "$(retries)" 1 $((limit + 1))
}

@test "4 idle machines, 20 s" {
    start_fleet 4
    sleep 3
    begin
    read -r before _ <"/proc/${MEMBERS[1]}/schedstat"
    sleep 20
    read -r after _ <"/proc/${MEMBERS[1]}/schedstat"
    show_load 4
    show "the fleet process: $(((after - before) / 20000)) us of CPU a second," \
        "$(ps -o rss= -p "${MEMBERS[1]}") KiB"
}

@test "4 machines storm for 5 s on 60 a minute" {
    measure_storm 4 5 60 60
}

@test "4 machines storm for 20 s on 3000 a minute, burst 100" {
    measure_storm 4 20 3000 100
}

@test "40 machines storm for 30 s on 120 a minute, burst 20" {
    measure_storm 40 30 120 20
}

@test "from a killed Redis to the share, and from its restart to the link" {
    start_fleet 4
    killed=$(now_ms)
    end_process KILL "$REDIS_PID"
    await '.state == "fallback"' 1 2 3 4
    restarted=$(now_ms)
    start_redis
    await '.state == "linked"' 1 2 3 4
    show "$((restarted - killed)) ms to fall back, $(($(now_ms) - restarted)) ms to rejoin"
}

@test "the script with 10,000 members, idle and all queueing" {
    id=$(redis -x script load <"$ROOT/tools/fleet/bucket.lua")
    for needy in 0 1; do
        begin
        read -r before _ <"/proc/$REDIS_PID/schedstat"
        redis-benchmark -h 127.0.0.1 -p "$OWN_PORT" -n 100000 -r 10000 -q evalsha "$id" 3 \
            'retrycap:{shop}:'{bucket,members,queue} __rand_int__ none \
            4000 -1 -1 60 60 0 0 0 0 0 "$needy" "$needy" 0 >/dev/null
        read -r after _ <"/proc/$REDIS_PID/schedstat"
        show "needy=$needy: $(((after - before) / 100000000)) us of Redis's CPU an exchange;" \
            "$(redis zcard 'retrycap:{shop}:members') members in" \
            "$(redis info memory | sed -n 's/^used_memory_human:\(.*M\).*/\1/p')"
    done
}
