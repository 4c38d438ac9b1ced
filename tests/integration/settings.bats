#!/usr/bin/env bats
# Settings as the shim and the command read them from real files.
load helpers

@test "the shim reads a file saved on Windows" {
    start_server 503
    printf '\xEF\xBB\xBF[RetryCap]\r\n  Retries_Per_Minute = "2" # low\r\n' >"$RETRYCAP_CONFIG"
    run capped "$PROGRAMS/fetch" url="$URL" go=6
    assert_equal "$(requests)" 3
}

@test "a typo under a bare preload is named, and stops nothing" {
    start_server 503
    settings '[retrycap]' 'retries_per_minute = 1' 'brust = 4'
    run -1 capped "$PROGRAMS/fetch" url="$URL" go=6
    assert_contains "$output" "$RETRYCAP_CONFIG:3: unknown key \"brust\"; the nearest is burst"
    assert_equal "$(requests)" 6
}

@test "run names every mistake and starts nothing" {
    settings '[retrycap]' 'backoff = 10s..1s' '[destination a]'
    run -2 bare window=5 "$RETRYCAP" run --mode=on -- touch started
    assert_contains "${lines[0]}" "$RETRYCAP_CONFIG:2: backoff: \"10s..1s\" has a base above its cap"
    assert_contains "${lines[1]}" "$RETRYCAP_CONFIG:3: destination \"a\" has no host"
    assert_contains "${lines[2]}" 'RETRYCAP_WINDOW: "5" has no unit'
    assert_contains "${lines[3]}" '--mode: "on" is not valid; use off, observe or enforce'
    [[ ! -e started ]]
}

@test "what is no settings file is refused by name, and hangs nothing" {
    mkfifo fifo
    mkdir folder
    printf '[retrycap]\nburst = 1\n' | iconv -t UTF-16 >wide.ini
    truncate -s 4G huge.ini
    local case
    for case in 'missing.ini: no such settings file' 'fifo: is a pipe' 'folder: is a directory' \
        'wide.ini: holds NUL bytes, as UTF-16 does' 'huge.ini: is over the limit of 64 KiB'; do
        run -2 bare "$RETRYCAP" check --config "${case%%:*}"
        assert_contains "$output" "retrycap: $case"
        run -0 capped config="${case%%:*}" true
        assert_contains "$output" "$case"
    done
}

@test "a file of exactly 64 KiB is read to its end" {
    printf ';%065524d\nburst = 17' 0 >full.ini
    assert_equal "$(wc -c <full.ini)" 65536
    run -0 bare "$RETRYCAP" check --config full.ini
    assert_contains "$output" 'burst = 17 '
    echo >>full.ini
    run -2 bare "$RETRYCAP" check --config full.ini
}

@test "settings on standard input reach the children, or are refused" {
    echo 'burst = 7' >given.ini
    # shellcheck disable=SC2016
    run -0 capped_run --config /dev/stdin -- sh -c '"$0" check </dev/null' "$RETRYCAP" <given.ini
    assert_contains "$output" 'burst = 7 '
    run -2 capped_run --config <(cat given.ini) -- true
    assert_contains "$output" 'must be in a regular file'
}

@test "the shim leaves a pipe that is named as its settings unread" {
    run -0 --separate-stderr capped config=/dev/stdin cat < <(echo 'the input')
    assert_equal "$output" 'the input'
}

@test "the reference page is in step with the table of keys" {
    "$BUILD/tools/docs/settings_page" <"$ROOT/docs/settings.md" >fresh.md
    diff "$ROOT/docs/settings.md" fresh.md || fail "run: make settings-page"
}

@test "the example file is valid, has every key, and shows the true defaults" {
    local example=$ROOT/tools/examples/retrycap.ini
    unset RETRYCAP_STATE_DIR
    run -0 bare "$RETRYCAP" check --config "$example"
    refute_contains "$output" warning
    assert_equal "$(sed -n '/^\[destination/q; s/^;\?\([a-z_]* = .*\)/\1/p' "$example" | sort)" \
        "$(bare mode=observe "$RETRYCAP" check | sed -n 's/  *; .*//p' | sort)"
}

@test "every subcommand has help with an example" {
    local name names
    names=$("$RETRYCAP" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p')
    assert_contains "$names" $'run\ncheck'
    for name in $names; do
        run -0 "$RETRYCAP" "$name" --help
        assert_contains "${lines[0]}" "Usage: retrycap $name"
        assert_matches "$output" "Example:.*retrycap $name"
    done
    assert_matches "$("$RETRYCAP" --version)" '^retrycap [0-9]+\.[0-9]+\.[0-9]+$'
}

@test "bad usage exits 2 and says what was probably meant" {
    run -2 "$RETRYCAP" chekc
    assert_contains "$output" 'the nearest is check'
    run -2 "$RETRYCAP" run --max_attempts 3 -- true
    assert_contains "$output" 'the nearest is --max-attempts'
    run -2 "$RETRYCAP" run --log -- true
    assert_contains "$output" '--log needs a value'
    run -2 "$RETRYCAP" check --burst
    assert_contains "$output" '--burst needs a value'
    run -2 "$RETRYCAP" check --url a --url b
    assert_contains "$output" '--url is given twice'
    run -2 "$RETRYCAP" run --strict
    assert_contains "$output" 'run needs a command'
    run -2 "$RETRYCAP" $'\e[2Jcafé'
    assert_contains "$output" '"%1B[2Jcafé"'
}
