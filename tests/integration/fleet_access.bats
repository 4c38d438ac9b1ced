#!/usr/bin/env bats
# How `retrycap fleet` reaches Redis: URLs, credentials, Unix sockets and TLS.

load helpers
load fleet

SECRET='s3cret w0rd'

fleet() {
    bare "$RETRYCAP" fleet --budget shop "$@"
}

has_tls() {
    [[ $(ldd "$RETRYCAP") == *hiredis_ssl* ]]
}

@test "a bad URL is refused with its cause, before any budget is made" {
    while IFS='|' read -r url cause; do
        run -2 fleet --redis "$url"
        assert_contains "$output" "$cause"
        refute_contains "$output" hunter2
    done <<END
127.0.0.1:1|must start with redis://
http://127.0.0.1:1|must start with redis://
redis://:1|has no host
redis://127.0.0.1:99999|port that is not from 1 to 65535
redis://127.0.0.1:1/x|only /DATABASE
redis://127.0.0.1:1?password=hunter2|only /DATABASE
redis://me:hunter2@127.0.0.1:1|which ps would show
redis://me:hunter2/x@127.0.0.1:1|which ps would show
unix://r.sock|absolute path
unix://$PWD/$(printf 'x%.0s' {1..108})|too long
END
    assert_equal "$(ls "$RETRYCAP_STATE_DIR")" ''
}

@test "missing and contradictory options are named" {
    run -2 fleet
    assert_contains "$output" '--redis is needed'
    run -2 bare "$RETRYCAP" fleet --redis "unix://$PWD/none"
    assert_contains "$output" '--budget NAME'
    run -2 fleet --redis "unix://$PWD/none" --members 0
    assert_contains "$output" '--members takes a whole number'
    run -2 fleet --redis "unix://$PWD/none" --tls-ca ca.pem
    assert_contains "$output" 'need a rediss:// URL'
}

@test "a Unix socket and a database number" {
    start_redis
    REDIS_URL="unix://$REDIS_SOCKET?db=3" start_fleet 1
    assert_equal "$(redis -n 3 zcard 'retrycap:{shop}:members') $(redis dbsize)" '1 0'
    run -1 fleet --redis "$REDIS_URL/99"
    assert_contains "$output" 'no database with that number'
}

@test "a missing, wrong or needless password is named" {
    start_redis --requirepass "$SECRET"
    run -1 fleet --redis "$REDIS_URL"
    assert_contains "$output" 'it needs a password'
    REDIS_PASSWORD=hunter2 run -1 fleet --redis "$REDIS_URL"
    assert_contains "$output" 'wrong password'
    refute_contains "$output" hunter2
    REDISCLI_AUTH=$SECRET redis config set requirepass ''
    REDIS_PASSWORD=hunter2 run -1 fleet --redis "$REDIS_URL"
    assert_contains "$output" 'the server has none'
}

@test "the documented ACL is enough, and its user and password show nowhere" {
    start_redis
    read -ra rules < <(sed -n 's/^ *ACL SETUSER retrycap on >PASSWORD //p' "$ROOT/docs/fleet.md")
    redis acl setuser quartermaster on ">$SECRET" "${rules[@]}"
    REDIS_USERNAME=quartermaster REDIS_PASSWORD=$SECRET REDIS_URL=$REDIS_URL/1 start_fleet 1
    on 1 "$RETRYCAP" set shop --burst 9
    redis acl setuser quartermaster -time
    await '.error != ""' 1
    assert_contains "$(said 1)" 'the ACL user may not run'

    shown=$(ps eww -p "${MEMBERS[1]}" && said 1 && on 1 "$RETRYCAP" status &&
        tr -d '\0' <"$HARNESS/machine1/budget-shop" | tr -cd '[:print:]')
    assert_contains "$shown" 'REDIS_PASSWORD='
    refute_contains "$shown" quartermaster
    refute_contains "$shown" "$SECRET"
}

@test "a credentials file works as people save it, and a new password is picked up" {
    start_redis --requirepass "$SECRET"
    printf '%s' "$SECRET" >plain
    printf '\xef\xbb\xbfdefault\r\n%s \r\n\r\n' "$SECRET" >windows
    start_member 1 --credentials plain
    start_member 2 --credentials windows
    await '.state == "linked"' 1 2

    end_process KILL "$REDIS_PID"
    start_redis --requirepass renewed
    wait_until grep -q 'wrong password' "$HARNESS/said1"
    : >"$HARNESS/said1"
    echo renewed >plain
    wait_until grep -q linked "$HARNESS/said1"
}

@test "a bad credentials file is named with the cause" {
    : >empty
    seq 3 >three
    head -c 5000 /dev/zero >large
    printf 'p\0w\0' >utf16
    for case in 'absent: No such' 'empty: it is empty' 'three: it has more than two lines' \
        'large: it is over 4096' 'utf16: it is not UTF-8'; do
        run -2 fleet --redis "unix://$PWD/none" --credentials "${case%%:*}"
        assert_contains "$output" "$case"
    done
}

@test "without TLS in hiredis, rediss:// is refused and nothing is sent" {
    ! has_tls || skip 'this build has TLS'
    start_server 200
    run -2 fleet --redis "rediss://127.0.0.1:$PORT"
    assert_contains "$output" 'rediss:// needs TLS'
    assert_equal "$(connections)" 0
}

@test "TLS checks the server's certificate and name, and presents this machine's" {
    has_tls || skip 'this hiredis has no TLS'
    make_certificate
    tls_port=$(free_port)
    start_redis --tls-port "$tls_port" --tls-cert-file "$PWD/cert.pem" --tls-key-file "$PWD/key.pem" \
        --tls-ca-cert-file "$PWD/cert.pem"
    own=(--tls-cert cert.pem --tls-key key.pem)
    REDIS_URL=rediss://127.0.0.1:$tls_port start_member 1 --tls-ca cert.pem "${own[@]}"
    REDIS_URL=rediss://127.0.0.1:$tls_port start_member 2 "${own[@]}"
    REDIS_URL=rediss://localhost:$tls_port start_member 3 --tls-ca cert.pem "${own[@]}"
    REDIS_URL=rediss://127.0.0.1:$OWN_PORT start_member 4 --tls-ca cert.pem
    await '.state == "linked"' 1
    await '.state == "joining" and (.error | test("self.signed"))' 2
    await '.state == "joining" and (.error | test("ostname mismatch"))' 3
    await '.state == "joining" and (.error | test("TLS handshake failed"))' 4
    run -2 fleet --redis "rediss://127.0.0.1:$tls_port" --tls-ca absent.pem
    assert_contains "$output" 'absent.pem: No such file'
}
