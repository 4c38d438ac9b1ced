# For tests that drive the programs in this folder.
# shellcheck shell=bash disable=SC2034

load ../integration/helpers

SAFETY=$BUILD/tests/safety
TIME_LIMIT=120

# Sets the array $PORTS: its own, and a dead one.
start_quick_server() {
    background "$SAFETY/quick_server" >served
    wait_until test -s served
    read -ra PORTS <served
}

# storm_retries: the requests under /storm that reached the server, less each call's first.
storm_retries() {
    awk 'NR > 1 && seen[$0]++ { retries++ } END { print retries + 0 }' served
}

# measured TEXT: shows a figure beside the test's result.
measured() {
    echo "# $*" >&3
}
