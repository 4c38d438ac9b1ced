#!/usr/bin/env bats
# `retrycap set` and `reset`, counted at the server.

load helpers
load clients
load live

terms() {
    shown '.budgets[0] | [.retries_per_minute, .burst]'
}

has_requests() {
    (($(requests) >= $1))
}

@test "set changes the mode of a process that is running" {
    start_server 503
    storm RETRYCAP_RETRIES_PER_MINUTE=0
    wait_until is_shown '.budgets[0].totals.retries_refused > 2'
    assert_requests 1
    run -0 "$RETRYCAP" set team --mode observe
    assert_contains "$output" "team: observe (set; settings say enforce)"
    wait_until has_requests 10

    run -0 "$RETRYCAP" set team --own-mode
    local refused sent
    refused=$(shown '.budgets[0].totals.retries_refused')
    wait_until is_shown ".budgets[0].totals.retries_refused > $refused"
    sent=$(requests)
    wait_until is_shown ".budgets[0].totals.retries_refused > $refused + 10"
    assert_requests "$sent"
}

@test "a program that starts later in observe mode is never refused" {
    start_server 503
    bare budget=team retries_per_minute=0 LD_PRELOAD="$SHIM" true
    run -0 "$RETRYCAP" set team --mode enforce
    run capped budget=team mode=observe curl -s "$URL" "$URL" "$URL"
    assert_requests 3
    run capped budget=team curl -s "$URL/other" "$URL/other" "$URL/other"
    assert_requests 4
}

@test "a run that observes is switched to enforce by its pid, and tuned by its id" {
    start_server 503
    idle_run --mode observe
    run -0 "$RETRYCAP" set "$PID" mode=enforce
    run -0 "$RETRYCAP" set "$(shown '.budgets[0].name[:6]')" --retries-per-minute 0 --burst 2
    touch go
    wait_until test -e tried
    assert_requests 3
}

@test "a smaller burst cuts tokens, earned ones too, and a larger one adds none" {
    start_server 200 /down 503
    member /up 100 retries_per_minute=0 burst=20
    run -0 "$RETRYCAP" set team --burst 1
    run -0 "$RETRYCAP" set team --burst 50
    assert_contains "$output" "1 of 50 tokens"
    member /down 10
    assert_requests 3 '.target == "/down"'
}

@test "a burst follows the rate only if it was equal to it" {
    start_server 200
    member / 1
    run -0 "$RETRYCAP" set --budget team --retries-per-minute 10
    assert_equal "$(terms)" "[10,10]"
    run -0 "$RETRYCAP" set team burst=3
    run -0 "$RETRYCAP" set team retries_per_minute=20
    assert_equal "$(terms)" "[20,3]"
}

@test "variables and the file change nothing that was not asked for" {
    start_server 200
    member / 1
    settings '[retrycap]' 'burst = 7' 'mode = off'
    run -0 bare retries_per_minute=9 "$RETRYCAP" set team --burst 5
    assert_equal "$(terms) $(shown '.budgets[0].mode')" "[60,5] enforce"
}

@test "what set did holds until a member's own rate changes" {
    start_server 200
    member / 1 retries_per_minute=30
    run -0 "$RETRYCAP" set team --retries-per-minute 5
    member / 1 retries_per_minute=30
    member / 1
    assert_equal "$(terms)" "[5,5]"
    member / 1 retries_per_minute=40
    assert_equal "$(terms)" "[40,40]"
}

@test "what set did holds while runs with different rates go on starting programs" {
    for rate in 600 1200; do
        # shellcheck disable=SC2016
        background "$RETRYCAP" run --budget team --retries-per-minute $rate -- sh -c \
            'touch "$0.ready"; while [ ! -e go ]; do sleep 0.02; done; touch "$0.done"' $rate
        wait_until test -e $rate.ready
    done
    run -0 "$RETRYCAP" set team --retries-per-minute 5
    touch go
    wait_until test -e 600.done -a -e 1200.done
    assert_equal "$(terms)" '[5,5]'
    run -0 capped_run --budget team --retries-per-minute 600 -- true
    assert_equal "$(terms)" '[600,600]'
    run -0 capped_run --budget team -- env RETRYCAP_RETRIES_PER_MINUTE=7 true
    assert_equal "$(terms)" '[7,7]'
}

@test "a run that started off cannot be switched on" {
    idle_run --mode off
    run -1 "$RETRYCAP" set "$PID" --mode enforce --burst 1
    assert_contains "$output" "cannot be switched on"
    assert_equal "$(terms) $(shown '.budgets[0].mode')" "[60,60] off"
}

@test "a run's id does not steer the budget that it shares" {
    idle_run --budget team
    run -2 "$RETRYCAP" set "$PID" --burst 1
    assert_contains "$output" 'name "team"'
    assert_equal "$(terms)" "[60,60]"
}

@test "a bad value changes nothing, and an unknown name gets the known ones" {
    start_server 200
    member / 1
    run -2 "$RETRYCAP" set team --burst 1 --mode enforc
    assert_contains "$output" "off, observe or enforce"
    run -2 "$RETRYCAP" set team --retries-per-minute -1
    assert_contains "$output" "0 to 1000000"
    run -2 "$RETRYCAP" set team window=1s
    assert_contains "$output" '"window" cannot be set'
    run -2 "$RETRYCAP" set team
    assert_equal "$(terms)" "[60,60]"

    idle_run
    for words in "set taem --burst 1" "reset taem" reset; do
        # shellcheck disable=SC2086
        run -2 "$RETRYCAP" $words
        assert_matches "$output" "Known budgets:.  team.  [0-9a-f]{16} \(a run of sh, pid $PID\)"
    done
    [[ ! -e $RETRYCAP_STATE_DIR/budget-taem ]]
}

@test "reset refills the bucket and those of sections" {
    start_server 503
    settings '[retrycap]' 'retries_per_minute = 0' 'burst = 3' \
        '[destination local]' 'host = 127.0.0.1' 'retries_per_minute = 0' 'burst = 2'
    member /a 10
    member /b 10
    assert_requests 4
    run -0 "$RETRYCAP" reset team
    assert_contains "$output" "3 of 3 tokens"
    member /c 10
    assert_requests 7
}

@test "reset lifts the reserve" {
    start_server 503
    member /a 10 retries_per_minute=0 burst=4
    run -0 "$RETRYCAP" reset team
    member /b 10
    assert_requests 10
}

@test "reset closes breakers" {
    start_server 503
    settings '[retrycap]' 'breaker = 2' 'probe_interval = 1h'
    member /a 5
    member /b 5
    assert_requests 2
    run -0 "$RETRYCAP" reset team
    assert_contains "$output" "Closed 1 breaker."
    member /c 5
    assert_requests 4
}
