#!/usr/bin/env bats
# The demo, installation and the set-up script.

load helpers

in_project() {
    make -s -C "$ROOT" BUILD="$BUILD" "$@"
}

# A copy of the set-up script with lists of its own, and a mock of the package tools, for which
# only "present" is installed and only "missing" and "newer" exist.
mock_packages() {
    mkdir setup.d bin
    cp "$ROOT/tools/setup" .
    printf '#!/bin/sh\necho "installed present alias (= 1)"; echo "config-files missing "\n' \
        >bin/dpkg-query
    printf '#!/bin/sh\ncase $2 in missing | newer) echo "  Candidate: 1.0" ;; esac\n' >bin/apt-cache
    printf '#!/bin/sh\necho "$*" >>%s/apt.log; exit %d\n' "$PWD" "${1:-0}" >bin/apt-get
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
}

@test "the demo's server counts 100 and 6, then 27 and 7" {
    run -0 bare BUILD="$BUILD" "$ROOT/tools/demo/run"
    assert_equal "$(sed -n 's/.*  \([0-9]*\) requests$/\1/p' <<<"$output" | head -n4 | xargs)" \
        "100 6 27 7"
    assert_contains "$output" "sh ×3 → app ×3 → client ×3"
}

@test "an installed command finds its library, and uninstall leaves no file" {
    in_project install DESTDIR="$PWD/staged root" PREFIX=/opt/tools
    mv "staged root" root
    run -0 bare root/opt/tools/bin/retrycap run -- cat /proc/self/maps
    assert_contains "$output" "$PWD/root/opt/tools/lib/retrycap/libretrycap.so"
    mv root "staged root"
    in_project uninstall DESTDIR="$PWD/staged root" PREFIX=/opt/tools
    assert_equal "$(find "staged root" ! -type d -o -name 'retrycap*')" ""
}

@test "plain make names the package of a missing header" {
    mkdir broken
    echo '#error not installed' >broken/xxhash.h
    run ! in_project BUILD="$PWD/build" CPPFLAGS="-I$PWD/broken"
    assert_contains "$output" "install libxxhash-dev"
}

@test "set-up installs only what is missing, from all of a purpose's lists" {
    mock_packages
    printf '%s\n' present 'alias # provided by present' @base >setup.d/work.list
    echo 'older|newer' >setup.d/work.extra.list
    echo 'missing missing.h' >setup.d/base.list
    run -0 ./setup work
    assert_matches "$(<apt.log)" 'install --no-install-recommends missing newer$'
}

@test "set-up does nothing when nothing is missing" {
    mock_packages
    echo 'other|present' >setup.d/work.list
    run -0 ./setup work
    assert_equal "$output" ""
    [[ ! -e apt.log ]]
}

@test "set-up says what to install when it cannot, and names an unknown purpose" {
    mock_packages 100
    echo missing >setup.d/work.list
    run -1 ./setup work
    assert_contains "$output" "apt-get install missing"
    run -2 ./setup wrok
    assert_contains "$output" "'wrok'"
}
