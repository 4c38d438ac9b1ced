#!/usr/bin/env bats
# What the report makes of logs as they really arrive.
# shellcheck disable=SC2154

load helpers
load report

setup() {
    common_setup
    small_log >"$LOG"
    CLEAN=$("$RETRYCAP" report --json "$LOG")
}

assert_same_report() {
    run -0 --separate-stderr "$RETRYCAP" report --json "$@"
    assert_equal "$output" "$CLEAN"
    assert_equal "$stderr" ""
}

@test "files in any order, and standard input, give one report" {
    split -n r/3 "$LOG" part-
    assert_same_report part-aa part-ab part-ac
    assert_same_report part-ac - part-aa <part-ab
    assert_same_report < <(tac "$LOG")
}

@test "CRLF, a BOM, blank lines, other key order and unknown fields change nothing" {
    { printf '\xef\xbb\xbf' && sed 's/$/\r\n  \r/' "$LOG"; } >saved
    assert_same_report saved
    jq -cS '. + {host: {depth: 9, tags: [{v: 2}]}}' "$LOG" | sed 's|/|\\/|' | head -c -1 >shipped
    assert_same_report shipped
    tr '\n' '\r' <"$LOG" >joined
    assert_same_report joined
}

@test "a time in another zone is the same time" {
    sed -e '1,3s/T08:00\([^Z]*\)Z/ 13:30\1+05:30/' -e '4s/Z"/+0000"/' "$LOG" >zoned
    assert_same_report zoned
}

@test "a file that is named twice is counted once" {
    run -0 --separate-stderr "$RETRYCAP" report --json "$LOG" "$LOG"
    assert_equal "$output" "$CLEAN"
    assert_contains "$stderr" "named twice"
}

@test "torn and foreign lines are skipped and named, and a record after a tear is kept" {
    sed -e '1a starting up' -e '2a {"level":"info"}' -e '3s/^/{"v":1,"time":"20/' "$LOG" >mixed
    made_up 'attempt(5; 0; 1) + {depth: -1}' >>mixed
    run -0 --separate-stderr "$RETRYCAP" report --json mixed
    assert_equal "$(jq -c .totals <<<"$output")" "$(jq -c .totals <<<"$CLEAN")"
    assert_equal "$stderr" 'retrycap: mixed:2: skipped a line that is no retrycap record
retrycap: mixed:4: skipped a line that is no retrycap record
retrycap: mixed:5: skipped a torn line
retrycap: mixed:10: skipped a record whose "depth" is missing or not valid'
}

@test "line numbers hold throughout a large file" {
    "$BUILD/tests/bench/report_log" 3 2>/dev/null | awk 'NR % 250 == 0 { $0 = "junk" } 1' >large
    run -0 --separate-stderr "$RETRYCAP" report large
    assert_equal "$(grep -o 'large:[0-9]\+' <<<"$stderr" | cut -d: -f2)" "$(seq 250 250 5000)"
    assert_contains "$stderr" "skipped $(($(grep -c junk large) - 20)) more lines"
}

@test "an empty log, no log, a missing one and a newer format each get their message" {
    touch empty
    run -2 "$RETRYCAP" report empty
    assert_contains "$output" "empty is empty"
    run -0 "$RETRYCAP" report empty "$LOG"
    gzip <"$LOG" >packed
    run -2 "$RETRYCAP" report "$LOG" packed
    assert_matches "$output" "^retrycap: packed is not a retrycap log"
    run -2 "$RETRYCAP" report missing
    assert_contains "$output" "cannot read missing: No such file"
    run -2 "$RETRYCAP" report .
    assert_contains "$output" "cannot read .: Is a directory"
    sed '3s/"v":1/"v":2/' "$LOG" >newer
    run -2 "$RETRYCAP" report newer
    assert_contains "$output" "newer:3: the log has format version 2"
}

@test "a line without end is refused at the limit" {
    run -2 bare "$RETRYCAP" report /dev/zero
    assert_contains "$output" "/dev/zero:1: the line is over the limit of 1 MiB"
}

@test "control characters in a log do not reach the terminal" {
    made_up 'attempt(0; range(2); 1) + {"url.path": "/\u001b[2J\n%s", "process.executable.name": "\u009b"}' >"$LOG"
    run -0 "$RETRYCAP" report "$LOG"
    assert_contains "$output" "api.test:443/%1B[2J%0A%s by %C2%9B"
    refute_contains "$output" $'\e'
}

@test "output that cannot be written is an error, and a page never replaces a log" {
    run -2 "$RETRYCAP" report --html /dev/full "$LOG"
    assert_contains "$output" "cannot write /dev/full: No space left"
    cp "$LOG" first
    run -2 "$RETRYCAP" report --html first "$LOG"
    cmp first "$LOG"
}

@test "a page and JSON cannot share standard output, and an empty file name is named" {
    run -2 "$RETRYCAP" report --json --html - "$LOG"
    assert_contains "$output" "both write to standard output"
    run -2 "$RETRYCAP" report --replay "" "$LOG"
    assert_contains "$output" "--replay needs a value"
}
