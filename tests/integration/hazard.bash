# For tests that drive programs/hazard_*.c. Load it after helpers and clients.
# shellcheck shell=bash disable=SC2034

TIME_LIMIT=30

# unharmed [key=value...] PROGRAM CASE: the case passes preloaded, with two retries allowed.
unharmed() {
    run -0 allowing 2 "${@:1:$#-2}" "$PROGRAMS/hazard_${*: -2:1}" "${@: -1}" "$PORT"
}

# unharmed_and_capped [key=value...] PROGRAM CASE: and of its connects to a dead port, only the
# first and two retries reach the kernel.
unharmed_and_capped() {
    dead_port
    count_connects
    unharmed "$@"
    assert_equal "$(connects)" 3
}

# in_namespaces FLAG...: sets the array $UNSHARE, or skips where the system does not allow them.
in_namespaces() {
    UNSHARE=(unshare "$@")
    ((EUID == 0)) || UNSHARE+=(--map-current-user --keep-caps)
    "${UNSHARE[@]}" true || skip "cannot create namespaces"
}
