# For tests that drive programs/fetch.c and programs/dial.py. Load it after helpers.
# shellcheck shell=bash disable=SC2034

FETCH=$PROGRAMS/fetch
THRICE=$SCRIPTS/thrice
DIAL=("$PYTHON" -S "$SCRIPTS/dial.py")

# allowing RETRIES [key=value...] COMMAND...: runs COMMAND preloaded, logging to $LOG, on a bucket
# that never refills, so that counts do not depend on how fast the machine is.
allowing() {
    touch "$LOG"
    capped retries_per_minute=0 burst="$1" log="$LOG" "${@:2}"
}

# tree_allowing RETRIES [FLAGS] -- COMMAND...: the same under `retrycap run`.
tree_allowing() {
    touch "$LOG"
    capped_run --retries-per-minute 0 --burst "$1" --log "$LOG" "${@:2}"
}

# repeat COUNT WORD...: sets the array $WORDS to COUNT copies, with {} as each copy's number.
repeat() {
    local copy words=("${@:2}")
    WORDS=()
    for ((copy = 1; copy <= $1; copy++)); do
        WORDS+=("${words[@]//\{\}/$copy}")
    done
}

# results: the first two words of each line of $output, with runs counted: "3x 0 503, 4x 7 0".
results() {
    # shellcheck disable=SC2154
    cut -d' ' -f1,2 <<<"$output" | uniq -c |
        awk '{ $1 = $1 "x"; printf "%s%s", (NR > 1 ? ", " : ""), $0 }'
}

assert_results() {
    assert_equal "$(results)" "$1"
}

assert_requests() {
    assert_equal "$(requests "${2:-true}")" "$1"
}

# assert_reasons "REASON...": the reasons in the log, in alphabetical order, each once.
assert_reasons() {
    assert_equal "$(jq -r '.reason // empty' "$LOG" | sort -u | xargs)" "$1"
}
