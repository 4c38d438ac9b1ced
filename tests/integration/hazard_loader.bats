#!/usr/bin/env bats
# The dynamic loader, other preloads, setuid and namespaces.

load helpers
load clients
load hazard

@test "a preload after the shim sees what is sent" {
    start_server 503
    PRELOAD_AFTER=$PROGRAMS/libhazard_stacked.so unharmed control errno-survives
    assert_equal "$output" "8 connects, 3 sends, 8 closes"
    assert_requests 3
}

@test "a preload after the shim is found however it is linked" {
    start_server 200
    for flag in -Wl,--hash-style=sysv -Wl,--hash-style=both -Wl,--default-symver -DINDIRECT; do
        cc -D_GNU_SOURCE -shared -fPIC "$flag" "$SCRIPTS/libhazard_stacked.c" -o stacked.so
        PRELOAD_AFTER=$PWD/stacked.so unharmed control errno-survives
        assert_equal "$flag: $output" "$flag: 8 connects, 8 sends, 8 closes"
    done
}

@test "a preload before the shim sees the program's calls, and none of the shim's" {
    start_server 503
    unharmed LD_PRELOAD="$PROGRAMS/libhazard_stacked.so:$SHIM" control errno-survives
    assert_equal "$output" "8 connects, 8 sends, 8 closes"
    assert_requests 3
}

@test "two copies of the shim charge an attempt to a budget each" {
    cp "$SHIM" copy.so
    dead_port
    count_connects
    unharmed LD_PRELOAD="$SHIM:$PWD/copy.so:$PRELOAD_AFTER" log storm
    assert_equal "$(connects)" 3
}

@test "a wait ends under a preload that stops the clock" {
    dead_port
    PRELOAD_AFTER=$PROGRAMS/libhazard_frozen.so unharmed backoff=50ms..100ms log storm
    assert_equal "$(summed retries_sent)" 2
}

@test "dlopen follows the program's RUNPATH" {
    dead_port
    unharmed loader runpath
}

@test "dlopen follows the program's RUNPATH in a shim that is built at -O0" {
    make -s -C "$ROOT" BUILD="$BUILD/O0" CFLAGS=-O0 LDFLAGS= "$BUILD/O0/libretrycap.so"
    SHIM=$BUILD/O0/libretrycap.so
    unharmed_and_capped control handler-interrupts-malloc
    unharmed loader runpath
}

@test "the shim leaves no dlerror" {
    unharmed_and_capped loader dlerror-stays-clear
}

@test "the program's dlerror survives its socket calls" {
    unharmed_and_capped loader dlerror-stays-set
}

@test "a program connects and exits while another thread is stuck in the loader" {
    unharmed_and_capped loader loader-is-stuck
}

@test "a child that is forked while another thread looks libcurl up can use it" {
    dead_port
    unharmed fork_lookup children-use-libcurl
    unharmed mode=off fork_lookup children-use-libcurl
}

@test "another library's fork handlers use libcurl, or wait for a thread that does" {
    dead_port
    unharmed fork_lookup handlers-use-libcurl
}

@test "a constructor waits for a thread that makes the first use of libcurl" {
    dead_port
    unharmed loader constructor-waits
}

@test "a libcurl that is first called by a destructor in dlclose is capped when it is loaded again" {
    start_server 503
    unharmed loader libcurl-is-reloaded
    assert_requests 3
    assert_equal "$(logged '.layer == "client"')" 7
}

# The loader ignores LD_PRELOAD in a setuid program, so this one is linked to the shim. That loads
# it just as a system-wide preload would.
@test "a setuid program is left alone, and its caller's settings are not read" {
    ((EUID == 0)) || skip "only root can give a file to another user"
    dead_port
    folder=$(mktemp -d)
    chmod 755 "$folder"
    cp "$SHIM" "$folder"
    cc -D_GNU_SOURCE "$SCRIPTS/hazard_loader.c" -Wl,--no-as-needed "$folder/libretrycap.so" \
        -o "$folder/program"
    mkdir -m 1777 "$folder/out"
    run bare log="$folder/out/plain" "$folder/program" report-secure "$PORT"
    chown nobody "$folder/program"
    chmod u+s "$folder/program"
    run bare log="$folder/out/setuid" budget=shared state_dir="$folder/out" \
        "$folder/program" report-secure "$PORT"
    written=$(ls -A "$folder/out")
    rm -r "$folder"
    [[ $output != 0* ]] || skip "this file system ignores setuid"
    assert_equal "$status $output" "0 1"
    assert_equal "$written" plain
}

@test "members in time namespaces neither mint tokens nor lose them" {
    in_namespaces --time --fork
    dead_port
    count_connects
    for offset in 86400 0 -5 864000; do
        run -0 bare retries_per_minute=1 burst=4 probe_interval=0 budget=shared \
            "${UNSHARE[@]}" --monotonic=$offset env LD_PRELOAD="$SHIM:$PRELOAD_AFTER" \
            "$PROGRAMS/hazard_log" storm "$PORT"
    done
    # Up to four first attempts, and the burst less the reserve's one.
    assert_between "$(connects)" 5 9
    run -0 "$RETRYCAP" status --json --interval 0
    assert_between "$(jq '[.. | .retries_sent? | numbers] | max' <<<"$output")" 4 5
}

@test "members that are each process 1 of a PID namespace share the cap, as strangers" {
    in_namespaces --pid --fork --mount-proc
    dead_port
    count_connects
    for _ in 1 2 3; do
        run -0 bare retries_per_minute=0 burst=9 budget=shared log="$LOG" "${UNSHARE[@]}" \
            env LD_PRELOAD="$SHIM:$PRELOAD_AFTER" "$PROGRAMS/hazard_log" storm "$PORT"
    done
    assert_equal "$(logged '."process.pid" == 1')" 24
    assert_equal "$(summed retries_sent)" 9
    assert_equal "$(connects)" 12
}
