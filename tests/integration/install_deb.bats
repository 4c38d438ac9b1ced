#!/usr/bin/env bats
# make deb. The package goes into a folder with a dpkg database of its own, never onto this machine.

load helpers
load install

setup_file() {
    command -v apt-get >/dev/null || skip "not Debian or Ubuntu"
    unpack_source "$BATS_FILE_TMPDIR/source"
    as_user DEBFULLNAME='The retrycap authors' DEBEMAIL=retrycap@packages.example.org \
        make -C "$BATS_FILE_TMPDIR/source" deb JOBS="${JOBS:-2}"
    export PACKAGE=$BATS_FILE_TMPDIR/retrycap.deb
    mv "$BATS_FILE_TMPDIR/source/build/retrycap_${VERSION}_"*.deb "$PACKAGE"
    rm -r "$BATS_FILE_TMPDIR/source"
}

# The libraries that it depends on are the machine's, which that database does not know.
private_dpkg() {
    mkdir -p root/var/lib/dpkg/{info,updates}
    PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/root" --log="$PWD/dpkg.log" --force-not-root \
        --force-depends --path-include='*' "$@"
}

@test "the package installs, caps a storm, and leaves nothing when it is removed" {
    dpkg-checkbuilddeps -I -d "$(dpkg-deb --field "$PACKAGE" Depends)" -c '' /dev/null
    private_dpkg --install "$PACKAGE"
    assert_caps_storm root/usr/bin/retrycap
    [[ -e root/usr/share/zsh/vendor-completions/_retrycap ]]
    private_dpkg --remove retrycap
    assert_equal "$(find root -mindepth 1 -path root/var -prune -o -print)" ""
}

@test "the package can enable nothing: it has no scripts, nothing in /etc and no unit links" {
    assert_equal "$(dpkg-deb --ctrl-tarfile "$PACKAGE" | tar -t | sort | xargs)" \
        "./ ./control ./md5sums"
    run -0 dpkg-deb --contents "$PACKAGE"
    refute_contains "$output" ./etc/
    refute_contains "$output" .wants/
}

@test "lintian has no error or warning" {
    run -0 as_user lintian --fail-on error,warning "$PACKAGE"
}

@test "the maintainer is the one given, and without one nothing is built" {
    assert_equal "$(dpkg-deb --field "$PACKAGE" Maintainer)" \
        'The retrycap authors <retrycap@packages.example.org>'
    unpack_source "$PWD/source"
    run -2 as_user GIT_CONFIG_NOSYSTEM=1 GIT_DIR=/nonexistent make -C source deb
    assert_contains "$output" 'Set DEBFULLNAME and DEBEMAIL'
}
