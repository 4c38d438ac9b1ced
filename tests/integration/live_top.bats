#!/usr/bin/env bats
# `retrycap top`, in a real terminal.

load helpers
load clients
load live

teardown() {
    terminal kill-server 2>/dev/null || true
    common_teardown
}

# The socket's path is relative because its length is limited.
terminal() {
    LC_ALL=C.UTF-8 tmux -u -S ./tmux -f /dev/null "$@" 3>&-
}

start_top() {
    # shellcheck disable=SC2016
    terminal new-session -d -x 80 -y 24 sh -c \
        'stty -g >before; "$@"; echo "exit $?"; stty -g >after; sleep 60' - \
        "$RETRYCAP" top --interval 100ms "$@"
    sees "q quit"
}

screen_matches() {
    SCREEN=$(terminal capture-pane -p)
    [[ $SCREEN =~ $1 ]]
}

# sees REGEX: waits until the screen matches.
sees() {
    wait_until screen_matches "$1" || fail "$SCREEN"
}

@test "top shows a storm, its history and a change of mode at 80x24" {
    start_server 503
    start_top
    sees "Waiting for a budget"
    storm RETRYCAP_RETRIES_PER_MINUTE=0
    sees ">team +enforce +0/0 +0 +0 +0 +[1-9]"
    sees "127.0.0.1:$PORT +0 +0 +0 +[1-9]"
    sees "REFUSED [^p]*█[^p]* peak +[1-9]"
    run -0 "$RETRYCAP" set team --mode off
    sees ">team +off"
}

@test "keys sort, select and switch to totals" {
    start_server 200 /down 503
    member /down 5 budget=noisy
    member /up 9 budget=busy
    member /up 1 budget=calm
    start_top
    terminal send-keys t
    sees "totals, by trouble.*>noisy +enforce +[0-9]+/60 +1 +5 +4 .* busy .* calm "
    terminal send-keys s
    sees "by CALLS.* busy .* calm .*>noisy "
    terminal send-keys r
    sees "by CALLS reversed.*>noisy .* calm .* busy "
    terminal send-keys Down Down
    sees ">busy .*127.0.0.1:$PORT +9 "
}

@test "top follows a resize, and pages through destinations" {
    start_server 200
    repeat 30 "url=http://host{}.test/" go
    run -0 capped budget=team "$FETCH" proxy="$URL" "${WORDS[@]}"
    start_top team
    sees "DESTINATION 1-[0-9]+ of 30"
    terminal send-keys NPage NPage NPage NPage
    sees "DESTINATION [0-9]+-30 of 30"
    terminal resize-window -x 120 -y 50
    sees "DESTINATION {60,}CALLS.*host1.test.*host9.test.*q quit"
    terminal resize-window -x 30 -y 5
    sees "top needs 72x12"
    terminal resize-window -x 80 -y 24
    sees "DESTINATION 1-[0-9]+ of 30.*q quit"
    assert_equal "$(wc -l <<<"$SCREEN")" 24
}

@test "a run comes and goes, names stay text, and a bad file is named" {
    ln -s /bin/sh $'\e[2Jx'
    start_top
    SHELL_FOR_RUN=$'./\e[2Jx' idle_run
    sees "run [0-9a-f]{8}: %1B\[2Jx, pid $PID"
    echo junk >"$RETRYCAP_STATE_DIR/budget-bad"
    touch end
    sees "Waiting for a budget.*1 skipped: budget-bad"
}

@test "q leaves the terminal as it was" {
    start_top
    terminal send-keys q
    sees "exit 0"
    wait_until test -s after
    cmp before after
}

@test "without a terminal top points to status" {
    run -2 "$RETRYCAP" top </dev/null
    assert_contains "$output" "top needs a terminal; 'retrycap status' does not"
}
