# What the fleet's tests and benchmark share: a Redis of their own, and machines, each of which is a
# state_dir with a `retrycap fleet` on it. REDIS_SERVER=valkey-server runs them on Valkey.
# shellcheck shell=bash disable=SC2034

unset OWN_PORT REDIS_URL REDIS_USERNAME REDIS_PASSWORD REDISCLI_AUTH

free_port() {
    "$PYTHON" -S -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# start_redis [OPTION...]: sets $REDIS_PID and $REDIS_URL. A second call takes the same port.
start_redis() {
    OWN_PORT=${OWN_PORT:-$(free_port)}
    REDIS_URL=redis://127.0.0.1:$OWN_PORT
    REDIS_SOCKET=$HARNESS/r.sock
    : >"$HARNESS/redis.log"
    background "${REDIS_SERVER:-redis-server}" --bind 127.0.0.1 --port "$OWN_PORT" --save '' \
        --unixsocket "$REDIS_SOCKET" --dir "$HARNESS" --logfile redis.log "$@"
    REDIS_PID=$PID
    wait_until grep -qi 'ready to accept' "$HARNESS/redis.log"
}

redis() {
    redis-cli -s "$REDIS_SOCKET" "$@"
}

# end_process SIGNAL PID
end_process() {
    kill "-$1" "$2"
    wait "$2" 2>/dev/null || true
}

# on MACHINE COMMAND...
on() {
    RETRYCAP_STATE_DIR=$HARNESS/machine$1 "${@:2}"
}

# start_member MACHINE [OPTION...]: sets MEMBERS[MACHINE] to its pid. `said MACHINE` is its stderr.
start_member() {
    on "$1" background "$RETRYCAP" fleet --budget shop --redis "$REDIS_URL" "${@:2}" \
        2>>"$HARNESS/said$1"
    MEMBERS[$1]=$PID
}

said() {
    cat "$HARNESS/said$1"
}

# fleet_of MACHINE JQ_EXPRESSION: over what `status` says of its fleet.
fleet_of() {
    on "$1" "$RETRYCAP" status --json --interval 0 | jq -er ".budgets[0].fleet | $2"
}

# await JQ_CONDITION MACHINE...
await() {
    local machine
    for machine in "${@:2}"; do
        wait_until fleet_of "$machine" "$1" >/dev/null 2>&1 ||
            fail "machine $machine: not $1: $(fleet_of "$machine" .) $(said "$machine")" || return
    done
}

# start_fleet COUNT [OPTION...]: machines 1 to COUNT, once each knows of all.
start_fleet() {
    local machine machines
    mapfile -t machines < <(seq "$1")
    for machine in "${machines[@]}"; do
        start_member "$machine" "${@:2}"
    done
    await ".state == \"linked\" and .members == $1" "${machines[@]}"
}

# storm SECONDS MACHINE[:LOOPS]...: each loop repeats a call of its own, under /MACHINE/.
storm() {
    local spec pids=()
    for spec in "${@:2}"; do
        [[ $spec == *:* ]] || spec+=:1
        on "${spec%:*}" timeout "$1" env LD_PRELOAD="$SHIM" RETRYCAP_BUDGET=shop RETRYCAP_LOG=off \
            "$PROGRAMS/storm" "$URL/${spec%:*}" "${spec#*:}" 100000 3>&- &
        pids+=("$!")
    done
    wait "${pids[@]}" || true
}

# retries [MACHINE]: how many requests repeated an earlier one.
retries() {
    jq -n --arg start "/${1:+$1/}" \
        '[inputs.target | select(startswith($start))] | length - (unique | length)' \
        "$SERVER/requests"
}

now_ms() {
    echo $((${EPOCHREALTIME/[.,]/} / 1000))
}

# minted RATE SINCE_MS: the most that a rate can have added since then.
minted() {
    echo $((($(now_ms) - $2) * $1 / 60000 + 1))
}
