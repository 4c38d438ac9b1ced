#!/usr/bin/env bats
# `retrycap run` as a launcher.
# shellcheck disable=SC2016,SC2154
load helpers
load live

state_files() {
    ls -A "$RETRYCAP_STATE_DIR"
}

is_gone() {
    [[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') Z '* ]]
}

@test "streams, arguments and the exit status pass through, and nothing is added" {
    run -7 --separate-stderr capped_run sh -c 'cat; echo "$@" >&2; exit 7' sh --help 'a b' <<<in
    assert_equal "$output" in
    assert_equal "$stderr" '--help a b'
    assert_equal "$(capped_run -- ls /proc/self/fd)" "$(bare ls /proc/self/fd)"
    assert_equal "$(state_files)" ''
}

@test "a command that cannot be run gives 126 or 127" {
    touch plain
    run -126 capped_run -- ./plain
    assert_contains "$output" 'cannot run ./plain: Permission denied'
    run -127 capped_run -- no-such-command
    run -127 capped_run -- 'true | cat'
    assert_contains "$output" "goes after 'sh -c'"
    assert_equal "$(state_files)" ''
}

@test "it dies of the signal that the command died of, and logs that" {
    run -0 bare "$PYTHON" -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
        "$RETRYCAP" run --log "$LOG" -- sh -c 'kill -TERM $$'
    assert_equal "$output" -15
    assert_equal "$(jq -c 'select(.event == "exit") | [.status, .signal]' "$LOG")" '[143,15]'
    assert_equal "$(state_files)" ''
}

@test "a signal that is sent to it reaches the command" {
    background "$RETRYCAP" run -- bash -c 'trap "touch usr1" USR1; trap "exit 9" TERM; touch ready
        for _ in {1..600}; do sleep 0.05; done'
    wait_until test -e ready
    kill -USR1 "$PID"
    wait_until test -e usr1
    kill -TERM "$PID"
    local status=0
    wait "$PID" || status=$?
    assert_equal "$status" 9
}

@test "at a terminal, Ctrl-C arrives once, and Ctrl-Z and fg work" {
    run -0 bare "$PYTHON" "$SCRIPTS/at_a_terminal.py" "$RETRYCAP" run --
    assert_contains "$output" 'status=45 finished'
}

@test "ignored and blocked signals are inherited unchanged" {
    local with=(env '--ignore-signal=CHLD,HUP,PIPE' --block-signal=USR2)
    local show=(grep -E '^Sig(Ign|Blk)' /proc/self/status)
    run -0 bare "${with[@]}" "$RETRYCAP" run -- "${show[@]}"
    assert_equal "$output" "$(bare "${with[@]}" "${show[@]}")"
}

@test "closed standard streams stay closed" {
    run -5 bare sh -c 'exec "$@" <&- >&- 2>&-' sh "$RETRYCAP" run --log "$LOG" -- \
        sh -c 'for n in 0 1 2; do test -e /proc/$$/fd/$n && exit 1; done; exit 5'
    assert_equal "$(jq .status "$LOG")" 5
}

@test "an existing LD_PRELOAD is kept, and the library is in it once" {
    local other=$PROGRAMS/libconnects.so
    run -0 bare LD_PRELOAD="$other" "$RETRYCAP" run -- "$RETRYCAP" run -- printenv LD_PRELOAD
    assert_equal "$output" "$SHIM:$other"
}

@test "it finds an installed library, whatever its path holds" {
    local prefix='my apps:$LIB'
    install -D "$RETRYCAP" "$prefix/bin/retrycap"
    ln -s "$prefix/bin/retrycap" link
    run -125 bare ./link run -- true
    assert_contains "$output" 'cannot find a readable libretrycap.so'
    install -D "$SHIM" "$prefix/lib/retrycap/libretrycap.so"
    for _ in 1 2; do
        run -0 bare ./link run -- cat /proc/self/maps
        assert_contains "$output" "$prefix/lib/retrycap/libretrycap.so"
    done
}

@test "relative paths hold for a child in another folder" {
    start_server 503
    echo 'log = here.jsonl' >here.ini
    mkdir elsewhere
    run -1 capped_run --config here.ini --state-dir state --budget b --burst 1 -- \
        env -C elsewhere "$PROGRAMS/fetch" url="$URL" go=4
    assert_equal "$(requests)" 2
    assert_equal "$(LOG=here.jsonl logged '.decision == "refused"')" 2
    assert_equal "$(ls -A elsewhere)" ''
    assert_equal "$(ls -A state)" budget-b
}

@test "a run whose mode is off leaves a named budget alone" {
    run -0 capped_run --mode off --budget team -- true
    assert_equal "$(state_files)" ''
}

@test "a log or state folder that cannot be written stops the run before it starts" {
    run -2 capped_run --log missing/log.jsonl -- touch started
    assert_contains "$output" "cannot write the log $PWD/missing/log.jsonl: No such file"
    run -2 capped_run --state-dir missing/state -- touch started
    assert_contains "$output" "$PWD/missing/state: No such file"
    [[ ! -e started ]]
}

@test "a process tree has one budget, and its retries are summed up" {
    start_server 503
    run -1 capped_run --retries-per-minute 0 --burst 3 --log off -- \
        sh -c 'for path in a b; do "$0" url="$1/$path" go=5 >/dev/null; done' "$PROGRAMS/fetch" "$URL"
    assert_equal "$(requests)" 5
    assert_equal "$output" \
        'retrycap: 3 retries sent, 5 refused (budget: 5); the deepest call made 5 attempts'
}

@test "a run within a run has its own budget" {
    start_server 503
    run -1 capped_run --retries-per-minute 0 --burst 2 -- \
        sh -c 'for _ in 1 2; do "$@"; done' sh "$RETRYCAP" run -- \
        "$PROGRAMS/fetch" url="$URL" go=5
    assert_equal "$(requests)" 6
}

@test "a run within a run does not outlast the outer deadline" {
    start_server 503
    run -1 capped_run --deadline 100ms -- sh -c 'sleep 0.2; "$@"' sh \
        "$RETRYCAP" run --deadline 1h -- "$PROGRAMS/fetch" url="$URL" go=5
    assert_equal "$(requests)" 1
}

@test "SIGKILL ends the command too, and the next run sweeps only that run's file" {
    local report='echo $$ "$RETRYCAP_RUN" >"$0.new"; mv "$0.new" "$0"; exec sleep 60'
    local command killed_file live_file
    touch "$RETRYCAP_STATE_DIR/run-tests.sh"
    background "$RETRYCAP" run -- sh -c "$report" live
    background "$RETRYCAP" run -- sh -c "$report" killed
    wait_until test -e live -a -e killed
    read -r _ live_file <live
    read -r command killed_file <killed
    kill -KILL "$PID"
    wait "$PID" || true
    wait_until is_gone "$command"
    [[ -e $killed_file ]]
    run -0 capped_run -- true
    assert_equal "$(state_files)" "${live_file##*/}"$'\nrun-tests.sh'
}

# outliving BEFORE [FLAG...]: a run whose script does BEFORE and leaves a loop behind, which makes
# two calls of five attempts when told to go.
outliving() {
    mkfifo ready go
    run capped_run --retries-per-minute 0 --burst 3 --log "$LOG" "${@:2}" -- sh -c "$1"'
        (echo >ready; read -r _ <go
         for path in a b; do "$0" url="$1/$path" go=5; done; touch finished) >/dev/null 2>&1 3>&- &
        read -r _ <ready' "$PROGRAMS/fetch" "$URL"
}

finish_outliving() {
    echo >go
    wait_until test -e finished
}

has_no_runs() {
    is_shown '.budgets | length == 0'
}

@test "programs that outlive the command stay on its budget, which is swept after them" {
    start_server 503
    outliving '"$0" url="$1/first" go=2'
    run -0 capped_run -- true
    run -1 has_no_runs
    finish_outliving
    assert_equal "$(requests)" 6
    assert_equal "$(jq -r .run "$LOG" | uniq | wc -l)" 1
    assert_equal "$("$RETRYCAP" report --json "$LOG" | jq -c '[.runs.count, .totals.calls]')" '[1,3]'
    wait_until has_no_runs
    run -0 capped_run -- true
    assert_equal "$(state_files)" ''
}

@test "programs that find the run's file gone make one between them, under the same id" {
    start_server 503
    outliving :
    rm "$RETRYCAP_STATE_DIR"/run-*
    finish_outliving
    assert_equal "$(requests)" 5
    assert_equal "run-$(jq -r .run "$LOG" | uniq)" "$(state_files)"
}

@test "a run's file is not made again in another user's folder" {
    ((EUID == 0)) || skip 'needs root'
    install -d -o nobody -m 700 theirs
    run -0 bare env LD_PRELOAD="$SHIM" RETRYCAP_RUN="$PWD/theirs/run-0123456789abcdef" true
    assert_equal "$output$(ls -A theirs)" ''
}

@test "a run with no deadline passes no start down" {
    run -1 capped_run -- printenv RETRYCAP_STARTED
}

@test "a run's file that is made again does not restart the deadline" {
    start_server 503
    outliving 'sleep 1' --deadline 1s
    rm "$RETRYCAP_STATE_DIR"/run-*
    finish_outliving
    assert_equal "$(requests)" 2
}

@test "runs that start together do not sweep each other's files" {
    run -0 bare xargs -P 16 -I{} "$RETRYCAP" run -- sh -c 'test -e "$RETRYCAP_RUN"' < <(seq 100)
    assert_equal "$output" ''
    assert_equal "$(state_files)" ''
}

@test "it warns of a static program, and runs it" {
    cc -static -x c -o static - <<<'int main(void) { return 3; }'
    run -3 capped_run -- ./static
    assert_matches "$output" 'warning: ./static is statically linked.*not capped'
}

@test "a value after --strict is not run as the command" {
    run -0 bare "$RETRYCAP" run --strict false -- printenv RETRYCAP_STRICT
    assert_equal "$output" false
    run -0 bare "$RETRYCAP" run --strict printenv RETRYCAP_STRICT
    assert_equal "$output" true
}
