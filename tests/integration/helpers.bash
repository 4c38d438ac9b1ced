# The integration harness. A test file starts with `load helpers`, and runs with
# `make test TESTS=tests/integration/NAME.bats [FILTER=REGEX]`.
#
#     @test "a storm is capped" {
#         start_server '503;times=9' 200
#         run capped retries_per_minute=2 log="$LOG" curl -sS --retry 6 "$URL/orders"
#         assert_equal "$(requests)" 3
#         assert_equal "$(logged '.reason == "budget"')" 1
#     }
#
# Each test runs in its own empty folder, with its own state_dir, an empty settings file and no
# proxy or other RETRYCAP_ variable. A file with its own setup or teardown calls common_setup or
# common_teardown from it. server/serve.py describes servers' options, steps and records.
# programs/NAME.c is built as $PROGRAMS/NAME, and programs/libNAME.c as $PROGRAMS/libNAME.so.
# shellcheck shell=bash disable=SC2034

bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
BUILD=$(cd "$ROOT" && realpath -m "${BUILD:-build}")
SHIM=$BUILD/libretrycap.so
RETRYCAP=$BUILD/retrycap
PROGRAMS=$BUILD/tests/integration/programs
SCRIPTS=$ROOT/tests/integration/programs
PYTHON=/usr/bin/python3 # the one that sees Debian's modules

common_setup() {
    unset "${!RETRYCAP_@}" LD_PRELOAD {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
    unset MAKEFLAGS MAKELEVEL MFLAGS
    HARNESS=$BATS_TEST_TMPDIR/harness
    LOG=$BATS_TEST_TMPDIR/log.jsonl
    BACKGROUND=()
    export RETRYCAP_STATE_DIR=$BATS_TEST_TMPDIR/state RETRYCAP_CONFIG=$HARNESS/settings.ini
    export PYTHONDONTWRITEBYTECODE=1 CURL_HOME=$HARNESS
    mkdir -m 700 "$HARNESS" "$RETRYCAP_STATE_DIR" "$BATS_TEST_TMPDIR/work"
    touch "$RETRYCAP_CONFIG" "$CURL_HOME/.curlrc"
    cd "$BATS_TEST_TMPDIR/work" || return
}

common_teardown() {
    local pid
    # Only jobs that are still this shell's: the pid of one that has ended may be anybody's.
    for pid in $(jobs -p); do
        [[ " ${BACKGROUND[*]} " == *" $pid "* ]] || continue
        kill -KILL "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    done
}

setup() {
    common_setup
}

teardown() {
    common_teardown
}

# ---- Running programs

# bare [key=value...] [NAME=value...] COMMAND...: runs COMMAND for at most $TIME_LIMIT seconds (60).
# A lower-case key is a setting, and becomes its RETRYCAP_ variable.
bare() {
    local variables=() key
    while [[ $1 =~ ^[A-Za-z_][A-Za-z_0-9]*= ]]; do
        key=${1%%=*}
        [[ $key != [[:lower:]]* || $key == *_proxy ]] || key=RETRYCAP_${key^^}
        variables+=("$key=${1#*=}")
        shift
    done
    timeout -k 5 "${TIME_LIMIT:-60}" env ${PRELOAD_AFTER:+"LD_PRELOAD=$PRELOAD_AFTER"} \
        "${variables[@]}" "$@" 3>&-
}

# capped [key=value...] COMMAND...: the same, under a bare LD_PRELOAD.
capped() {
    bare LD_PRELOAD="$SHIM${PRELOAD_AFTER:+:$PRELOAD_AFTER}" "$@"
}

# capped_run [FLAGS] -- COMMAND...: the same, under `retrycap run`.
capped_run() {
    bare "$RETRYCAP" run "$@"
}

# settings LINE...: writes the test's settings file.
settings() {
    printf '%s\n' "$@" >"$RETRYCAP_CONFIG"
}

# background PROGRAM...: starts PROGRAM, sets $PID, and kills it when the test ends.
background() {
    "$@" 3>&- &
    PID=$!
    BACKGROUND+=("$PID")
}

# wait_until COMMAND...: polls COMMAND until it succeeds, for at most 30 s.
wait_until() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out waiting for: $*" || return
        sleep 0.02
    done
}

# ---- Servers

# start_server [OPTIONS] STEP...: sets $URL, $PORT, $SERVER_PID and $SERVER, the folder of its
# records. The functions below use $SERVER; for an earlier server, `SERVER=$first requests`.
# With --tls, $CERTIFICATE is the file for clients to trust.
start_server() {
    SERVER=$(mktemp -d "$HARNESS/server.XXXXXX")
    CERTIFICATE=$SERVER/certificate.pem
    background "$PYTHON" -S "$ROOT/tests/integration/server/serve.py" "$SERVER" "$@"
    SERVER_PID=$PID
    wait_until test -e "$SERVER/url" || return
    URL=$(<"$SERVER/url")
    PORT=${URL##*:}
}

# dead_port [OPTIONS] [STEP...]: a server whose port refuses connections until revive_server.
dead_port() {
    start_server --dead "$@"
}

revive_server() {
    touch "$SERVER/revive"
    wait_until test -e "$SERVER/listening"
}

# rescript STEP...: replaces the running server's script.
rescript() {
    printf '%s\n' "$@" >"$SERVER/script.new"
    mv "$SERVER/script.new" "$SERVER/script"
}

# requests [JQ_CONDITION]: how many whole requests the server has had.
requests() {
    jq -n "[inputs | select(${1:-true})] | length" "$SERVER/requests"
}

# request_field JQ_EXPRESSION: its value for each request, a line each.
request_field() {
    jq -r "$1" "$SERVER/requests"
}

# request_gaps_ms: the time from each request to the next, a line each.
request_gaps_ms() {
    jq -s 'range(1; length) as $i | (.[$i].time - .[$i - 1].time) * 1000 | round' "$SERVER/requests"
}

# connections: how many the server has accepted.
connections() {
    wc -l <"$SERVER/connections"
}

# count_connects: from now on, bare, capped and capped_run note each connect() that passes the
# shim on its way to the kernel. connects [PORT] counts those to a port ($PORT).
count_connects() {
    export CONNECTS_FILE=$HARNESS/connects
    PRELOAD_AFTER=$PROGRAMS/libconnects.so
    : >"$CONNECTS_FILE"
}

connects() {
    grep -cx "${1:-$PORT}" "$CONNECTS_FILE" || true
}

# Writes key.pem and cert.pem, for 127.0.0.1.
make_certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
}

# ---- The JSON log, for programs run with log="$LOG"

# logged [JQ_CONDITION]: how many attempts match, folded ones included.
logged() {
    jq -n "[inputs | select(.event == \"attempt\") | select(${1:-true}) | .count // 1] | add // 0" \
        "$LOG"
}

# log_field JQ_EXPRESSION: its value for each attempt record, on one line.
log_field() {
    jq -rc "select(.event == \"attempt\") | $1" "$LOG" | paste -sd' '
}

# summed FIELD [JQ_CONDITION]: its total over the summary records.
summed() {
    jq -n "[inputs | select(.event == \"summary\") | select(${2:-true}) | .$1] | add // 0" "$LOG"
}

# ---- Assertions

fail() {
    printf '%s\n' "$*" >&2
    return 1
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# assert_between ACTUAL LOW HIGH, for integers, ends included
assert_between() {
    [[ $1 =~ ^-?[0-9]+$ && $1 -ge $2 && $1 -le $3 ]] || fail "expected $2 to $3, got '$1'"
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] || fail "expected '$2' in: $1"
}

# refute_contains TEXT PART
refute_contains() {
    [[ $1 != *"$2"* ]] || fail "did not expect '$2' in: $1"
}

# assert_matches TEXT REGEX
assert_matches() {
    [[ $1 =~ $2 ]] || fail "expected /$2/ in: $1"
}
