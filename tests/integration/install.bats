#!/usr/bin/env bats
# make dist, make install and make uninstall, from a copy of the source that is then deleted.

load helpers
load install

setup_file() {
    export PREFIX_USED="$BATS_FILE_TMPDIR/my tools"
    unpack_source "$BATS_FILE_TMPDIR/source"
    # Unoptimised, which is quick, and which nothing else in `make test` tries.
    as_user make -s -j"${JOBS:-2}" -C "$BATS_FILE_TMPDIR/source" install CFLAGS=-O0 \
        PREFIX="$PREFIX_USED"
    rm -r "$BATS_FILE_TMPDIR/source"
}

@test "the installed command caps a storm, with its source gone" {
    assert_caps_storm "$PREFIX_USED/bin/retrycap"
}

@test "man finds each page, and the pages give the installed paths" {
    run -0 man -M "$PREFIX_USED/share/man" -w retrycap retrycap.ini libretrycap
    assert_equal "${#lines[@]}" 3
    run -0 env MANWIDTH=400 man -M "$PREFIX_USED/share/man" 7 libretrycap
    assert_contains "$output" "LD_PRELOAD=$PREFIX_USED/lib/retrycap/libretrycap.so"
}

@test "every file that a page names under the prefix is installed" {
    local path paths
    paths=$(cat "$PREFIX_USED"/share/man/man?/* | sed 's/\\-/-/g' | grep -o 'my tools/[^ ]*')
    while read -r path; do
        [[ -e $BATS_FILE_TMPDIR/$path ]] || fail "not installed: $path"
    done <<<"$paths"
}

@test "uninstall removes all that install made, and nothing else" {
    cp -a "$PREFIX_USED" prefix
    touch prefix/bin/other prefix/share/man/man1/other.1
    unpack_source "$PWD/source"
    as_user make -s -C source uninstall PREFIX="$PWD/prefix"
    assert_equal "$(find prefix ! -type d -o -name '*retrycap*' | sort | xargs)" \
        "prefix/bin/other prefix/share/man/man1/other.1"
}

@test "a tarball remakes itself byte for byte, and leaves out stray files" {
    unpack_source "$PWD/source"
    echo secret >source/tools/stray.env
    chmod -R go= source
    as_user make -s -C source dist
    cmp source.dist/"retrycap-$VERSION.tar.gz" source/build/"retrycap-$VERSION.tar.gz"
    run -0 tar -tf source/build/"retrycap-$VERSION.tar.gz"
    assert_equal "$(cut -d/ -f1 <<<"$output" | sort -u)" "retrycap-$VERSION"
}
