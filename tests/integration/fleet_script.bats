#!/usr/bin/env bats
# The script in Redis by itself, with more members and more time than real machines would allow.

load helpers
load fleet

BUCKET='retrycap:{shop}:bucket'
MEMBERS_KEY='retrycap:{shop}:members'

setup() {
    common_setup
    start_redis
    SCRIPT_ID=$(redis -x script load <"$ROOT/tools/fleet/bucket.lua")
}

# visit HOLDS WANTS NEEDY MEMBER...: prints the tokens that each is granted. The fleet has a burst
# of 10 and no rate, and its links last a minute, so the clock plays no part.
visit() {
    local member
    for member in "${@:4}"; do
        echo "EVALSHA $SCRIPT_ID 3 $BUCKET $MEMBERS_KEY retrycap:{shop}:queue $member none" \
            "60000 -1 -1 0 10 0 0 0 $1 0 $2 $3 0"
    done | redis --csv | cut -d, -f9 | paste -sd' '
}

# last_seen MEMBER SECONDS_AGO, and makes the next visit sweep.
last_seen() {
    redis zadd "$MEMBERS_KEY" $(($(now_ms) - $2 * 1000)) "$1"
    redis hset "$BUCKET" swept_at 0
}

@test "those who queue are served in turn, however often another asks" {
    assert_equal "$(visit 0 10 1 noisy)" 10
    assert_equal "$(visit 0 5 1 a b c noisy)" '0 0 0 0'
    redis hset "$BUCKET" level 2
    assert_equal "$(visit 0 5 1 noisy noisy c b a a)" '0 0 0 1 1 0'
    redis hset "$BUCKET" level 2
    assert_equal "$(visit 0 5 1 a noisy c)" '0 1 1'
}

@test "a thousand members that fetch ahead leave half the burst to those in need" {
    mapfile -t many < <(seq 1000)
    assert_equal "$(visit 0 1 0 "${many[@]}" | tr -cd 1)" 11111
    assert_equal "$(visit 0 1 1 "${many[@]:500}" | tr -cd 1)" 11111
}

@test "a member that goes missing loses its place, and is forgotten with its lease" {
    visit 0 10 1 gone
    visit 4 1 1 gone
    visit 0 1 1 alive
    last_seen gone 61
    redis hset "$BUCKET" level 1
    assert_equal "$(visit 0 1 1 alive) $(redis hget "$BUCKET" leased)" '1 5'
    last_seen gone 601
    visit 1 0 0 alive
    assert_equal "$(redis zcard "$MEMBERS_KEY") $(redis hget "$BUCKET" leased)" '1 1'
}

@test "every key expires" {
    visit 0 10 1 a b
    for key in bucket members queue; do
        assert_between "$(redis ttl "retrycap:{shop}:$key")" 1 86400
    done
}
