#!/usr/bin/env bats
# A cross-built command, which `make test-aarch64` has installed under $BUILD/staged.

load ../integration/helpers

emulated() {
    local runner
    read -ra runner <<<"${RUNNER:?}"
    bare "${runner[@]}" "$BUILD/staged/usr/bin/retrycap" "$@"
}

@test "the command and the library are for aarch64" {
    run -0 readelf -h "$BUILD"/staged/usr/{bin/retrycap,lib/retrycap/libretrycap.so}
    assert_equal "$(grep -c 'Machine: *AArch64' <<<"$output")" 2
}

@test "the command reads settings, and names a mistake" {
    settings 'window = 90s'
    run -0 emulated check
    assert_matches "$output" 'window = (90s|1m30s)'
    run -2 emulated check --burst many
    assert_contains "$output" 'a whole number'
}

@test "the pages and completion are made all the same" {
    grep -qF 'retries_per_minute' "$BUILD/staged/usr/share/man/man5/retrycap.ini.5"
    grep -qF 'run|--mode|' "$BUILD/staged/usr/share/bash-completion/completions/retrycap"
}
