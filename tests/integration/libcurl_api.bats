#!/usr/bin/env bats
# Every way into libcurl, and what makes two transfers one call.

load helpers
load clients

multi_loop_is_capped() {
    start_server 503 /healthy 200
    run allowing 2 "$FETCH" loop="$1" url="$URL" go=7 url="$URL/healthy" go
    assert_results "3x 0 503, 4x 7 0, 1x 0 200"
    assert_contains "${lines[3]}" "7 0 retrycap:"
    assert_requests 4
    assert_equal "$(logged '.layer == "client"')" 6
}

# same_upload_is_capped WORD: a new handle with the same content repeats the call.
same_upload_is_capped() {
    start_server 503
    repeat 6 new url="$URL" "$1" go
    run allowing 2 "$FETCH" "${WORDS[@]}"
    assert_results "3x 0 503, 3x 7 0"
}

# different_uploads_all_go WORD: on new handles, and on one.
different_uploads_all_go() {
    start_server 503
    repeat 5 new url="$URL" "$1=first-{}" go "$1=second-{}" go
    run allowing 0 "$FETCH" "${WORDS[@]}"
    assert_results "10x 0 503"
    assert_equal "$(request_field .body_sha256 | sort -u | wc -l)" 10
}

@test "multi with curl_multi_poll" {
    multi_loop_is_capped poll
}

@test "multi with curl_multi_fdset" {
    multi_loop_is_capped fdset
}

@test "multi with curl_multi_socket_action" {
    multi_loop_is_capped socket_action
}

@test "multi charges a failed connect once" {
    dead_port
    count_connects
    run allowing 3 "$FETCH" loop=socket_action url="$URL" go=8
    assert_equal "$(connects)" 4
}

@test "attempts that began before the failure are not retries" {
    start_server '503;delay=1'
    repeat 8 "$URL"
    run allowing 0 curl -s --parallel --parallel-immediate "${WORDS[@]}"
    assert_requests 8
}

@test "a duplicated handle makes the same call, as the app layer" {
    start_server 503
    repeat 5 dup go
    run allowing 2 "$FETCH" url="$URL" borrow=order go "${WORDS[@]}"
    assert_results "3x 0 503, 3x 7 0"
    assert_requests 3 '.method == "POST" and .body_bytes == 5'
    assert_equal "$(logged '.layer == "app"')" 5
}

@test "a handle that is duplicated after a refusal works" {
    start_server 503 /healthy 200
    run allowing 0 "$FETCH" url="$URL" go=2 dup url="$URL/healthy" go
    assert_results "1x 0 503, 1x 7 0, 1x 0 200"
}

@test "a reset handle forgets its options, and retries as the app layer" {
    start_server 503
    run allowing 0 "$FETCH" url="$URL" post=order go reset url="$URL" go reset url="$URL" go
    assert_results "2x 0 503, 1x 7 0"
    assert_equal "$(request_field .method | xargs)" "POST GET"
    assert_equal "$(log_field '.layer // empty')" app
}

@test "CURLU wins over URL, and may change with no setopt" {
    start_server 503
    run allowing 0 "$FETCH" url="$URL/unused" curlu="$URL/a" go=2 curlu="$URL/b" go=2
    assert_results "1x 0 503, 1x 7 0, 1x 0 503, 1x 7 0"
    assert_equal "$(request_field .target | xargs)" "/a /b"
}

@test "method, query, range, body, Host and credentials each make a different call" {
    start_server 503
    run allowing 0 "$FETCH" url="$URL" go method=DELETE go url="$URL?page=2" go range=0-9 go \
        range=10-19 go post=a go post=b go header='Host: other' go user=ann:x go user=bob:x go \
        header='Authorization: Bearer one' go
    assert_results "11x 0 503"
}

@test "a header that changes with each attempt does not hide a retry" {
    start_server 503
    repeat 5 header= header='X-Request-Id: {}' go
    run allowing 1 "$FETCH" url="$URL" "${WORDS[@]}"
    assert_results "2x 0 503, 3x 7 0"
}

@test "a borrowed body is read when it is sent" {
    start_server 503
    run allowing 0 "$FETCH" url="$URL" borrow=one go borrow=two go=2
    assert_results "2x 0 503, 1x 7 0"
}

@test "UPLOAD=0 turns a POST into a GET" {
    start_server 503
    run allowing 0 "$FETCH" url="$URL" go post=order upload=0 go
    assert_results "1x 0 503, 1x 7 0"
}

@test "the same MIME upload is one call, whatever its boundary" {
    same_upload_is_capped mime=report
}

@test "different MIME uploads are different calls" {
    different_uploads_all_go mime
}

@test "MIME uploads of different files are different calls" {
    start_server 503
    echo one >a
    echo two >b
    run allowing 0 "$FETCH" url="$URL" mime=@a go mime=@b go=2
    assert_results "2x 0 503, 1x 7 0"
}

@test "a form upload that is repeated on its handle is capped" {
    start_server 503
    run allowing 2 "$FETCH" url="$URL" form=report go=6
    assert_results "3x 0 503, 3x 7 0"
}

@test "different form uploads are different calls" {
    different_uploads_all_go form
}

@test "a streamed body that is repeated on an untouched handle is capped, and arrives whole" {
    start_server 503
    run allowing 2 "$FETCH" url="$URL" stream=report go=6
    assert_results "3x 0 503, 3x 7 0"
    assert_equal "$(request_field .body_sha256 | uniq)  -" "$(printf report | sha256sum)"
}

@test "different streamed bodies are different calls" {
    different_uploads_all_go stream
}

@test "requests through a proxy are capped, and another proxy is another call" {
    dead_port
    origin=$URL
    start_server 503
    first=$URL first_server=$SERVER
    start_server 200
    run allowing 2 "$FETCH" url="$origin/orders" proxy="$first" go=5 proxy="$URL" go
    assert_results "3x 0 503, 2x 7 0, 1x 0 200"
    SERVER=$first_server assert_requests 3 ".target == \"$origin/orders\""
}

@test "requests through a tunnel are capped, and its CONNECT is no attempt" {
    dead_port
    origin=$URL
    start_server 200 /orders 503
    run allowing 2 "$FETCH" url="$origin/orders" proxy="$URL" tunnel=1 go=5
    assert_results "3x 0 503, 2x 7 0"
    assert_requests 1 '.method == "CONNECT"'
}

@test "transfers begun in a callback are capped, and the outer one is unharmed" {
    start_server 200 /inner 503
    run allowing 2 retry_ratio=0 "$FETCH" url="$URL" inside="$URL/inner" go=6
    assert_requests 3 '.target == "/inner"'
    assert_equal "$(grep -c '^0 200' <<<"$output") $(grep -c '^inner 7' <<<"$output")" "6 3"
}

@test "the program's own pre-request callback runs, on a duplicate too, and can abort" {
    start_server 200
    run allowing 0 "$FETCH" url="$URL" prereq=mine go dup go prereq=abort go reset url="$URL" go
    assert_results "1x prereq mine, 1x 0 200, 1x prereq mine, 1x 0 200, 1x prereq abort, \
1x 42 0, 1x 0 200"
}

@test "the private pointer is the program's, through sent and refused attempts" {
    start_server 503
    run allowing 0 "$FETCH" loop=poll url="$URL" private=mine go=2
    assert_results "1x 0 503, 1x private mine, 1x 7 0, 1x private mine"
}

@test "the program's protocol list is back in force after a refusal" {
    start_server 503
    echo secret >local
    for list in protocols=1 protocol_names=http; do
        run allowing 0 "$FETCH" "$list" url="$URL" go=2 url="file://$PWD/local" go url="$URL/new" go
        assert_results "1x 0 503, 1x 7 0, 1x 1 0, 1x 0 503"
    done
}

@test "a handle with no protocol list still has none after a refusal" {
    start_server 503
    echo text >local
    run allowing 0 "$FETCH" url="$URL" go=2 url="file://$PWD/local" go
    assert_results "1x 0 503, 1x 7 0, 1x 0 0"
}

@test "a 64-bit offset and a blob pass through setopt whole" {
    start_server --tls '206;Content-Range: bytes 5000000000-5000000003/5000000004'
    run -0 allowing 0 "$FETCH" url="$URL" trust="$(<"$CERTIFICATE")" resume=5000000000 go
    assert_equal "$(request_field .headers.range)" bytes=5000000000-
}

@test "libcurl's own DNS-over-HTTPS requests are no attempts, and the transfer is capped" {
    start_server --tls 503
    run allowing 2 "$FETCH" url=http://shop.test/ doh="$URL/dns" cacert="$CERTIFICATE" go=5
    assert_results "3x 6 0, 2x 7 0"
    assert_requests 3 ".body_sha256 == $(jq -n input.body_sha256 "$SERVER/requests")" # A or AAAA
    assert_equal "$(logged) $(logged '."server.address" == "shop.test"')" "5 5"
}
