#!/usr/bin/env bats
# `retrycap check`.
load helpers

check() {
    bare "$RETRYCAP" check "$@"
}

compile() {
    cc -x c -o "$@" - <<<"${SOURCE:-} int main(void) { return 0; }"
}

@test "each value is shown with where it came from" {
    settings '[retrycap]' 'window = 90s' 'strict = on'
    run -0 bare retries_per_minute=5 "$RETRYCAP" check --breaker 4
    assert_matches "$output" "window = 90s +; $RETRYCAP_CONFIG:2"
    assert_matches "$output" 'retries_per_minute = 5 +; RETRYCAP_RETRIES_PER_MINUTE'
    assert_matches "$output" 'burst = 5 +; follows retries_per_minute'
    assert_matches "$output" 'breaker = 4 +; --breaker'
    assert_matches "$output" 'max_attempts = 3 +; preset by strict'
    assert_matches "$output" 'mode = enforce +; default'
}

@test "its output is a settings file that gives the same values" {
    settings 'log = "/tmp/a ;b"' 'backoff = 0.5s..1m' '[destination a]' 'host = [::1]:80' \
        'strict = true' 'retries_per_minute = 3'
    check >first.ini
    check --config first.ini >second.ini
    assert_contains "$(<second.ini)" 'log = "/tmp/a ;b"'
    diff <(sed '1d; s/  *; .*//' first.ini) <(sed '1d; s/  *; .*//' second.ini)
}

@test "a path with a quote and a comment mark is printed so that it reads back" {
    check --log '/tmp/a" #b' >first.ini
    run -0 check --config first.ini
    assert_contains "$output" "log = '/tmp/a\" #b'"
}

@test "--url shows the section and the policy that a URL gets" {
    settings 'breaker = 7' '[destination pay]' 'host = *.example.com:443' 'owner = app' \
        '[destination pg]' 'host = [::1]:5432'
    run -0 check --url 'https://user:secret@API.example.com/v1?next=a@b:1'
    assert_contains "$output" 'API.example.com:443 gets [destination pay]'
    assert_matches "$output" "owner = app +; $RETRYCAP_CONFIG:4"
    assert_matches "$output" "breaker = 7 +; $RETRYCAP_CONFIG:1"
    refute_contains "$output" secret
    run -0 check --url api.example.com
    assert_contains "$output" 'api.example.com:80 matches no destination'
    run -0 check --url '[::1]:5432'
    assert_contains "$output" 'gets [destination pg]'
    run -2 check --url postgres://db/orders
    assert_contains "$output" 'needs a port'
}

@test "it warns of sections that will not match" {
    settings '[destination all]' 'host = *.example.com' '[destination api]' \
        'host = api.example.com:443' '[destination six]' 'host = [0:0:0:0:0:0:0:1]'
    run -0 check
    assert_contains "$output" 'never used, because [destination all] comes first'
    assert_contains "$output" 'usually written ::1'
}

@test "it says which libraries a dynamic program links" {
    run -0 check curl
    assert_contains "$output" 'It links libcurl'
    run -0 check openssl
    assert_contains "$output" 'It links libssl'
    run -0 check wget
    assert_contains "$output" 'over https only failed connects are capped'
    run -0 check sh
    assert_contains "$output" 'does not itself link libcurl or libssl'
}

@test "a static program cannot be capped, nor can a script that it runs" {
    compile static -static
    compile static-pie -static-pie
    printf '#!/usr/bin/env -S A=b static-pie -x\n' >script
    chmod +x script
    run -1 check ./static
    assert_contains "$output" './static is statically linked'
    PATH=$PWD:$PATH run -1 check ./script
    assert_contains "$output" "./script is a script, run by $PWD/static-pie"
    assert_contains "$output" 'static-pie is statically linked'
}

@test "a Go program is known by its sections, even if it is dynamic" {
    SOURCE='__attribute__((section(".go.buildinfo"))) char info[32] = "Go";' compile go
    run -1 check ./go
    assert_contains "$output" './go is a Go program'
}

@test "a program for another machine or C library cannot be capped" {
    compile foreign
    printf '\x02\x00' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
    run -1 check ./foreign
    assert_contains "$output" 'another architecture'
    compile musl -Wl,--dynamic-linker=/lib/ld-musl-x86_64.so.1
    run -1 check ./musl
    assert_contains "$output" 'another C library'
}

@test "setuid and setgid count when they change who runs the program" {
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "the test folder is mounted nosuid"
    compile program
    chmod u+s program
    run -0 check ./program
    chown 65534:65534 program || skip "only root can give a file away"
    chmod 4755 program
    run -1 check ./program
    assert_contains "$output" 'is setuid'
    chmod 2755 program
    run -1 check ./program
    assert_contains "$output" 'is setgid'
}

@test "a missing, damaged or self-running program gets a plain answer" {
    run -2 check no-such-program
    assert_contains "$output" 'no-such-program is no program that can be run'
    head -c 100 "$RETRYCAP" >damaged
    echo '#!./loop' >loop
    chmod +x damaged loop
    run -0 check ./damaged
    assert_contains "$output" 'is unknown'
    run -0 check ./loop
    assert_contains "$output" 'is unknown'
}

@test "a state folder that a run would refuse is warned of, and a missing one is not created" {
    mkdir -m 777 open
    touch file
    for case in 'open: other users can replace' 'file: not a folder' 'no/parent: No such file'; do
        run -0 check --state-dir "${case%%:*}"
        assert_contains "$output" "cannot use the state folder $PWD/$case"
    done
    assert_equal "$(check --state-dir new 2>&1 >/dev/null && find . -name new)" ""
}

@test "a log that cannot be written is warned of, and one that can is not created" {
    run -0 check --log missing/x.jsonl
    assert_contains "$output" "cannot write the log $PWD/missing/x.jsonl: No such file"
    assert_equal "$(check --log x.jsonl 2>&1 >/dev/null && find . -name x.jsonl)" ""
}
