#!/usr/bin/env bats
# A refused loop must not spin a core, and must not stall an event loop either.

load helpers
load clients

# A busy machine can only make a loop slower, so these bound the time from below. 100 refusals at
# about 10 ms each take a second; unpaced, they take a few milliseconds.
is_paced() {
    run allowing 0 "$@"
    assert_equal "$(logged '.decision == "refused"')" 100
    assert_between "$(refusing_ms)" 500 60000
}

refusing_ms() {
    jq -s 'map(select(.event == "attempt") | .time
               | (.[:19] + "Z" | fromdate) + ("0" + .[19:-1] | tonumber))
           | (max - min) * 1000 | round' "$LOG"
}

@test "a curl_easy_perform loop is paced" {
    start_server 503
    is_paced "$FETCH" url="$URL" go=101
}

@test "a multi loop that does nothing else is paced" {
    start_server 503
    is_paced "$FETCH" loop=poll url="$URL" go=101
}

@test "a blocking connect loop is paced" {
    dead_port
    is_paced "${DIAL[@]}" blocking "$PORT" 101
}

@test "a non-blocking connect loop that does nothing else is paced" {
    dead_port
    is_paced "${DIAL[@]}" so_error "$PORT" 101
}

@test "an event loop with other work keeps turning, and is never put to sleep" {
    dead_port
    # Sleeps are counted as voluntary context switches, which load on the machine does not cause.
    run -0 capped retries_per_minute=0 log=off "$PYTHON" -S -c '
import asyncio, resource, socket, sys
turns = 0
async def other_work():
    global turns
    near, far = socket.socketpair()
    while True:
        near.send(b"x")
        far.recv(1)
        turns += 1
        await asyncio.sleep(0)
async def main():
    work = asyncio.create_task(other_work())
    before = resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw
    for _ in range(200):
        try:
            await asyncio.open_connection("127.0.0.1", int(sys.argv[1]))
        except ConnectionRefusedError:
            pass
    print(turns, resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw - before)
asyncio.run(main())' "$PORT"
    read -r turns sleeps <<<"$output"
    assert_between "$turns" 199 1000000
    assert_between "$sleeps" 0 60
}

# Of 60 refusals, the first 10 show that the loop is spinning, and so do 10 more after any stall.
sleeps_though_woken() {
    run -0 allowing 0 "$PYTHON" -S "$SCRIPTS/woken_loop.py" "$PORT" 61 "$1"
    assert_equal "$(logged '.decision == "refused"')" 60
    assert_between "$output" 25 1000
}

@test "asyncio's wake-up byte is not other work, when its connects are refused" {
    dead_port
    sleeps_though_woken 1
}

@test "nor are a few of them, when its requests are refused" {
    start_server 503
    sleeps_though_woken 3
}
