#!/usr/bin/env bats
# Real programs, each with its own way of loading and calling libcurl or connect().

load helpers
load clients

@test "curl --retry-all-errors" {
    start_server 503
    run -7 allowing 1 curl -sS --retry 3 --retry-delay 1 --retry-all-errors "$URL"
    assert_requests 2
    assert_equal "$(logged '.layer == "client"')" 3
}

@test "git in a shell loop" {
    start_server 503
    run tree_allowing 1 -- "$THRICE" git -c protocol.version=2 ls-remote "$URL/repository.git"
    assert_requests 2
    assert_contains "$output" "/repository.git/': retrycap:"
    assert_equal "$(logged '.layer == "job"')" 2
}

@test "pycurl" {
    start_server 503
    run -0 allowing 2 "$PYTHON" -c '
import pycurl, sys
handle = pycurl.Curl()
handle.setopt(pycurl.URL, sys.argv[1])
for _ in range(6):
    try:
        handle.perform_rb()
        print(handle.getinfo(pycurl.RESPONSE_CODE))
    except pycurl.error as error:
        print(*error.args)' "$URL"
    assert_results "3x 503, 3x 7 retrycap:"
    assert_requests 3
}

@test "PHP, which loads its curl extension with RTLD_DEEPBIND" {
    start_server 503
    run -0 allowing 2 php -r '
for ($i = 0; $i < 6; $i++) {
    $handle = curl_init($argv[1]);
    curl_setopt($handle, CURLOPT_RETURNTRANSFER, true);
    curl_exec($handle);
    echo curl_errno($handle), " ", curl_error($handle) ?: "sent", "\n";
}' "$URL"
    assert_results "3x 0 sent, 3x 7 retrycap:"
    assert_requests 3
}

@test "libcurl through ctypes is capped at connect" {
    dead_port
    count_connects
    run -0 allowing 2 "$PYTHON" -c '
import ctypes, sys
CURLOPT_URL = 10002
curl = ctypes.CDLL("libcurl.so.4")
curl.curl_easy_init.restype = ctypes.c_void_p
handle = ctypes.c_void_p(curl.curl_easy_init())
curl.curl_easy_setopt(handle, CURLOPT_URL, sys.argv[1].encode())
for _ in range(8):
    print(curl.curl_easy_perform(handle))' "$URL"
    assert_results "8x 7"
    assert_equal "$(connects)" 3
}

@test "Python's subprocess is a job layer" {
    start_server 503
    run -0 tree_allowing 2 -- "$PYTHON" -c '
import subprocess, sys
for _ in range(6):
    subprocess.run(["curl", "-s", sys.argv[1]])' "$URL"
    assert_requests 3
    assert_equal "$(logged '.layer == "job" and (.layers.job[0].program | test("^python"))')" 5
}

@test "node" {
    dead_port
    count_connects
    run -0 allowing 2 node -e '
const dial = left => left && require("net").connect(process.argv[1], "127.0.0.1")
    .on("error", error => { console.log(error.code); dial(left - 1); });
dial(8);' "$PORT"
    assert_results "8x ECONNREFUSED"
    assert_equal "$(connects)" 3
}

@test "two flavours of libcurl in one process share the budget, and keep their own handles" {
    start_server 503
    run -0 allowing 4 "$PYTHON" "$SCRIPTS/two_libcurls.py" "$URL" 5 "$PROGRAMS/libcurlplugin.so"
    [[ ${lines[0]} == GnuTLS*OpenSSL* ]] || skip "this system has one flavour: ${lines[0]}"
    assert_equal "${lines[*]:1}" "0 0 0 0 0 0 7 7 7 7"
    assert_requests 3 '.target == "/gnutls" and .headers["user-agent"] == "pycurl"'
    assert_requests 3 '.target == "/openssl" and .method == "HEAD"'
}

@test "the shim needs no library but libc" {
    needed=$(readelf -d "$SHIM" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')
    [[ $needed != *san.so* ]] || skip "a sanitizer build needs its runtime"
    assert_equal "$(grep -v '^ld-' <<<"$needed")" libc.so.6
}

@test "the shim binds at load and has under 256 bytes per thread, so small stacks are enough" {
    assert_contains "$(readelf -d "$SHIM")" BIND_NOW
    assert_between $(($(readelf -lW "$SHIM" | awk '$1 == "TLS" { print $6 }'))) 1 255
}
