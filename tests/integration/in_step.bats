#!/usr/bin/env bats
# What is written in more than one place says the same in each. Every list is read from what ships:
# the running command, the formatted pages and the built library.

load helpers

# assert_same_set ACTUAL EXPECTED: the same lines in any order, and some.
assert_same_set() {
    [[ $2 ]] || fail "nothing was found to compare with" || return
    diff <(sort -u <<<"$2") <(sort -u <<<"$1")
}

# section PAGE HEADING: that part of the formatted page, a paragraph to a line.
section() {
    LC_ALL=C MANWIDTH=2000 man -l "$BUILD/man/$1" |
        awk -v name="$2" '/^(   )?[^ ]/ { inside = $0 == name || $0 == "   " name; next } inside'
}

subcommands() {
    "$RETRYCAP" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p'
}

help_flags() {
    "$RETRYCAP" "$1" --help | grep -oP '^  \K--[a-z-]+'
}

# "key = value" for each setting that has a value of its own.
defaults() {
    env -u RETRYCAP_STATE_DIR "$RETRYCAP" check | sed -n 's/  *; default.*//p'
}

keys() {
    grep -oP '^ +KEY\([A-Z_]+, "\K[a-z_]+' "$ROOT/include/config_keys.h"
}

exports() {
    nm -D --defined-only "$SHIM" | cut -d' ' -f3
}

# A hook with an assembler name is exported under that.
hooks_in_source() {
    grep -rhzoP '\nEXPORT [^;{]*' "$ROOT/shim" | tr '\n\0' ' \n' |
        sed -E 's/.*__asm__\("(\w+)".*/\1/; t; s/^[^(]*\b(\w+)\(.*/\1/'
}

@test "every setting is in help, docs/settings.md and both pages, and no other" {
    local flags
    flags=$(keys | tr _ - | sed 's/^/--/')
    assert_same_set "$(help_flags run | grep -vxe --config -e --help)" "$flags"
    assert_same_set "$(section retrycap.1 SETTINGS | grep -oP '^ {7}\K--[a-z-]+')" "$flags"
    assert_same_set "$(grep -oP '^\| `\K[a-z_]+(?=`)' "$ROOT/docs/settings.md" |
        grep -vx host)" "$(keys)"
    assert_same_set "$(section retrycap.ini.5 KEYS | grep -oP '^ {7}\K[a-z_]+ \([A-Z_]+')" \
        "$(keys | sed 's/.*/& (RETRYCAP_\U&/')"
}

@test "the defaults in the page are the ones that the command uses" {
    assert_same_set "$(section retrycap.ini.5 KEYS | awk '/\(RETRYCAP_/ { key = $1 }
        $1 == "Default:" && key != "burst" { sub(/\.$/, ""); print key " = " $2 }')" \
        "$(defaults | grep -v '^burst ')"
}

@test "each subcommand has the same flags in its help and in the page" {
    local name text
    assert_same_set "$(section retrycap.1 SYNOPSIS | grep -oP 'retrycap \K[a-z]+')" "$(subcommands)"
    for name in $(subcommands); do
        text=$(section retrycap.1 "$name")
        [[ $text != *'every flag under SETTINGS'* ]] || text+=$'\n'$(section retrycap.1 SETTINGS)
        assert_same_set "$(grep -oP '^ {7}\K--[a-z-]+' <<<"$text"
            grep 'takes these settings' <<<"$text" | grep -oP -- '--[a-z-]+')" \
            "$(help_flags "$name")"
    done
}

@test "each subcommand has the same flags in its help and in both shells' completion" {
    local name script
    for name in $(subcommands); do
        for script in "$BUILD"/completion/retrycap.{bash,zsh}; do
            assert_same_set "$(grep -oP "^$name\\|\\K--[a-z-]+" "$script")" "$(help_flags "$name")"
        done
    done
}

@test "the library exports its hooks, which are what its map and its page list, and no more" {
    assert_same_set "$(grep -oP '^ +\K\w+(?=;)' "$ROOT/shim/exports.map")" "$(exports)"
    assert_same_set "$(section libretrycap.7 'INTERPOSED FUNCTIONS' | grep -oP '\w+')" "$(exports)"
    # A hook that the map leaves out is dropped in silence, so look at the source too.
    assert_equal "$(hooks_in_source | grep -vxFf <(exports))" ""
}

@test "every variable that the code defines is in a page" {
    assert_same_set "$({ section retrycap.1 ENVIRONMENT && section libretrycap.7 ENVIRONMENT; } |
        grep -oP '\b(RETRYCAP|REDIS)_[A-Z]+' | grep -vx RETRYCAP_KEY)" \
        "$(grep -rhoP '#define \w+_VARIABLE "\K\w+' "$ROOT"/{include,shim,tools})"
}

@test "the pages format without a warning, and the example in one is valid" {
    local page
    for page in "$BUILD"/man/*.[1-9]; do
        assert_equal "$(LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings -l "$page" 2>&1 >/dev/null)" ""
    done
    section retrycap.ini.5 EXAMPLES | grep '[=[]' >example.ini
    run -0 "$RETRYCAP" check --config example.ini --url https://a.payments.example.com/
    assert_contains "$output" 'unsafe_writes = refuse'
}

@test "the changelog's first entry and the pages have the command's version" {
    local version
    version=$("$RETRYCAP" --version)
    assert_matches "$(grep -m1 '^## ' "$ROOT/CHANGELOG.md")" "^## ${version#* } - [0-9-]{10}$"
    assert_equal "$(grep -l "^\.TH .*\"$version\"" "$BUILD"/man/*.[1-9] | wc -l)" 3
}

# ---- docs/log.md

# words TABLE: the strings of that table in the code.
words() {
    awk -v start="const $1_words[" 'index($0, start) { inside = 1 } inside { print }
        inside && /};/ { exit }' "$ROOT/shim/base/words.c" | grep -oP '"\K[a-z_]+(?=")'
}

@test "docs/log.md has every field that the code writes, and no other" {
    # The names within `layers` are shown in its example instead.
    assert_same_set "$(sed -n '/^## Every record/,$p' "$ROOT/docs/log.md" | grep '^| `' |
        cut -d'|' -f2 | grep -oP '`\K[a-z_.]+(?=`)')" \
        "$(grep -rhoP '\badd_\w+\(&?line, "\K[a-z_.]+' "$ROOT/shim/log/json.c" |
            grep -vxE 'job|program|retries' && words total)"
}

@test "docs/log.md has every word that a field can hold, and no other" {
    local pair
    for pair in kind:kind layer:layer decision:decision reason:reason paid_by:payer \
        outcome:outcome error.type:error; do
        assert_same_set "$(grep -F "| \`${pair%:*}\` |" "$ROOT/docs/log.md" | cut -d'|' -f3 |
            grep -oP '`\K[a-z_]+(?=`)')" "$(words "${pair#*:}")"
    done
}
