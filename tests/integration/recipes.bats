#!/usr/bin/env bats
# Runs the code blocks of docs/recipes.md as they stand, and again with `enforce` for `observe`.
load helpers

# recipe TITLE MODE: the block under that heading, with the test's own paths.
recipe() {
    local block
    block=$(awk -v title="## $1" '/^## / { wanted = $0 == title }
        /^```/ { inside = !inside; next } wanted && inside' "$ROOT/docs/recipes.md")
    assert_contains "$block" observe || return
    mkdir -p var/log/{retrycap-legacyd,billing} run
    sed "s/observe/$2/; s|=/run/|=$PWD/run/|; s|/var/log/|$PWD&|
        s|/usr/local/bin/retrycap|$RETRYCAP|; s|/usr/local/lib/retrycap|$BUILD|" <<<"$block"
}

# program NAME LINE...: a shell script in PATH.
program() {
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod +x "$1"
    PATH=$PWD:$BUILD:$PATH
}

@test "a legacy daemon under systemd keeps its budget across restarts" {
    local mode variables sent=()
    for mode in observe enforce; do
        start_server 503
        rm -rf run
        recipe 'A legacy daemon under systemd' "$mode" >unit
        mapfile -t variables < <(sed -n 's/^Environment=//p' unit)
        for start in 1 2 3; do
            run -1 bare "${variables[@]}" "$PROGRAMS/fetch" url="$URL/$start" go=11
        done
        sent+=("$(requests)")
    done
    assert_equal "${sent[0]}" 33
    assert_between "${sent[1]}" 14 $((3 + 12 + 1 + SECONDS / 5))
    assert_between "$(LOG=var/log/retrycap-legacyd/retries.jsonl logged '.reason')" 20 60
}

@test "systemd accepts the daemon's drop-in" {
    command -v systemd-analyze || skip "needs systemd"
    { recipe 'A legacy daemon under systemd' observe && echo ExecStart=/bin/true; } >legacyd.service
    run -0 systemd-analyze verify --man=no ./legacyd.service
    refute_contains "$output" legacyd
}

@test "a cron job sends no call more than four times" {
    local expected
    for expected in observe:9 enforce:4; do
        start_server 503
        program sync-orders "for try in 1 2 3; do $PROGRAMS/fetch url=$URL go=3; done"
        run -1 bare HOME="$PWD" sh -c "$(recipe 'A cron job' "${expected%:*}" | cut -d' ' -f6-)"
        assert_equal "$(requests)" "${expected#*:}"
    done
    assert_between "$(LOG=retries.jsonl logged '.reason == "max_attempts"')" 2 10
}

@test "a CI step gets twenty retries, and none that is futile" {
    local expected
    for expected in observe:30:2 enforce:21:1; do
        start_server 503 /gone 404
        program step "curl -sf --retry 1 --retry-all-errors $URL/gone" "$PROGRAMS/fetch url=$URL go=30" 'exit 1'
        printf 'integration:\n\t./step\n' >Makefile
        run -2 bare sh -c "$(recipe 'A CI step' "${expected%%:*}")"
        assert_equal "$(requests '.target == "/"'):$(requests '.target == "/gone"')" "${expected#*:}"
    done
}

@test "a container's first process caps its worker" {
    local mode variables entrypoint sent=()
    local container=(unshare --map-root-user --pid --fork --mount-proc)
    "${container[@]}" true || skip "needs PID namespaces"
    for mode in observe enforce; do
        start_server 503
        program worker "test \$PPID = 1 && $PROGRAMS/fetch url=$URL go=30"
        recipe 'A container' "$mode" >Dockerfile
        read -ra variables < <(sed -n 's/^ENV //p' Dockerfile)
        mapfile -t entrypoint < <(sed -n 's/^ENTRYPOINT //p; s/^CMD //p' Dockerfile | jq -r '.[]')
        run -1 bare "${variables[@]}" "${container[@]}" "${entrypoint[@]}"
        sent+=("$(requests)")
    done
    assert_equal "${sent[0]}" 30
    assert_between "${sent[1]}" 13 $((13 + SECONDS / 5))
}

@test "a payment client does not repeat a write whose reply was lost" {
    local expected
    for expected in observe:4 enforce:1; do
        start_server drop
        recipe 'A payment client' "${expected%:*}" |
            sed 's/api.payments.example.com/127.0.0.1/' >"$RETRYCAP_CONFIG"
        run -1 capped_run -- "$PROGRAMS/fetch" url="$URL/charges" post=amount go=4
        assert_equal "$(requests)" "${expected#*:}"
    done
    assert_equal "$(LOG=var/log/billing/retries.jsonl logged '.reason == "unsafe_write"')" 6
}

@test "an agent and its tools get five retries in all" {
    local expected
    program python3 "exec $PYTHON \"\$@\""
    for expected in observe:12 enforce:8; do
        start_server 503
        printf '%s\n' 'import os' \
            "for step in 'abc': os.system(f'$PROGRAMS/fetch url=$URL/{step} go=4')" >agent.py
        run -0 bare sh -c "$(recipe 'An agent run with five retries in all' "${expected%:*}")"
        assert_equal "$(requests)" "${expected#*:}"
    done
}
