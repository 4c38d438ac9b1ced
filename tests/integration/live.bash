# For the tests of status, top, set and reset. Load it after helpers and clients.
# shellcheck shell=bash

# member PATH ATTEMPTS [key=value...]: a process on the budget "team" that repeats one call.
member() {
    capped budget=team log=off "${@:3}" "$FETCH" url="$URL$1" go="$2" >/dev/null || true
}

# storm [NAME=value...]: the same in the background, for about a minute at most.
storm() {
    background env LD_PRELOAD="$SHIM" RETRYCAP_BUDGET=team RETRYCAP_LOG=off "$@" \
        "$FETCH" url="$URL/storm" go=6000 >/dev/null
}

# idle_run [FLAGS]: a run, with $PID, that tries a call 10 times once the file "go" exists, then
# makes "tried", and lives until there is an "end" or the test is over.
idle_run() {
    # shellcheck disable=SC2016
    background "$RETRYCAP" run --log off "$@" -- "${SHELL_FOR_RUN:-sh}" -c '
        touch "started.$PPID"
        while [ ! -e end ] && kill -0 "$PPID"; do
            if [ -e go ]; then rm go; "$@"; touch tried; fi
            sleep 0.05
        done' - "$FETCH" url="${URL:-}/run" go=10 >/dev/null 2>&1
    wait_until test -e "started.$PID"
}

# shown JQ_EXPRESSION: its value in `status --json`.
shown() {
    "$RETRYCAP" status --json --interval 0 | jq -rc "$1"
}

is_shown() {
    [[ $(shown "$1") == true ]]
}
