# For tests that build and install a copy of the project. Load it after helpers.
# shellcheck shell=bash disable=SC2034

VERSION=$("$RETRYCAP" --version | cut -d' ' -f2)

# as_user COMMAND...: with none of the variables that `make test` was given.
as_user() {
    env -i PATH="$PATH" HOME="$BATS_FILE_TMPDIR" "$@" 3>&-
}

# unpack_source FOLDER: the output of `make dist`, unpacked.
unpack_source() {
    mkdir -p "$1"
    tar -xf "$(env -u MAKEFLAGS make -s --no-print-directory -C "$ROOT" dist BUILD="$1.dist")" \
        -C "$1" --strip-components=1
}

# assert_caps_storm COMMAND: an installed retrycap lets a first attempt and 2 of 6 retries through.
assert_caps_storm() {
    start_server '503;times=9' 200
    run -7 bare "$1" run --retries-per-minute 0 --burst 2 -- \
        curl -sS --retry 6 --retry-delay 1 "$URL/orders"
    assert_equal "$(requests)" 3
}
