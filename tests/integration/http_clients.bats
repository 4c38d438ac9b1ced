#!/usr/bin/env bats
# Real HTTP clients that do not use libcurl, counted at the server.

load helpers
load clients
load http

is_capped() {
    serve "${*: -1}" 503
    run -0 --separate-stderr allowing 2 "${@:1:$#-1}" "$URL" 6
    assert_results "3x 503, 3x error"
    assert_requests 3
    assert_equal "$(logged '.layer == "app" and .reason == "budget"')" 3
}

@test "urllib" { over_both is_capped "${CLIENT[@]}" urllib; }
@test "requests" { over_both is_capped "${CLIENT[@]}" requests; }
@test "httpx" { over_both is_capped "${CLIENT[@]}" httpx; }
@test "async httpx" { over_both is_capped "${CLIENT[@]}" httpx_async; }
@test "aiohttp" { over_both is_capped "${CLIENT[@]}" aiohttp; }

@test "Perl's HTTP::Tiny" {
    # shellcheck disable=SC2016
    over_both is_capped perl -MHTTP::Tiny -le '
my $client = HTTP::Tiny->new(SSL_options => {SSL_ca_file => $ENV{SSL_CERT_FILE}});
print $client->get($ARGV[0])->{status} =~ s/599/error/r for 1 .. $ARGV[1]'
}

@test "Ruby's Net::HTTP" {
    over_both is_capped ruby -rnet/http -e '
ARGV[1].to_i.times { puts((Net::HTTP.post(URI(ARGV[0]), "order=1").code rescue "error")) }'
}

@test "node's http and fetch" {
    is_capped node -e '
const get = left => left && require("http")
    .get(process.argv[1], reply => reply.resume().on("end", () => said(reply.statusCode, left)))
    .on("error", () => said("error", left));
const said = (what, left) => { console.log(`${what}`); get(left - 1); };
get(+process.argv[2]);' http
    rm "$LOG"
    is_capped node -e '
(async () => {
    for (let left = process.argv[2]; left > 0; left--)
        console.log(await fetch(process.argv[1], {method: "POST", body: "order=1"})
            .then(reply => reply.text().then(() => `${reply.status}`), () => "error"));
})();' http
}

@test "wget" {
    start_server 503
    run allowing 2 wget --no-config -q --tries 6 --waitretry 0 --retry-on-http-error 503 "$URL"
    assert_requests 3
}

botocore_adds() {
    serve "$1" 503
    run -0 allowing 99 "${CLIENT[@]}" botocore "$URL" 3
    assert_requests 5 '.headers.expect == "100-continue"'
    assert_equal "$(log_field 'select(.decision == "sent") | .layer // "first"')" \
        "first client client app app"
}

@test "botocore's counter tells its own retries from the application's" {
    over_both botocore_adds
}

# asyncio runs OpenSSL on memory buffers, and does not tell it what becomes of the socket.
loses_replies() {
    serve https drop reset 'cut;size=100' 200
    run -0 --separate-stderr allowing 2 "${CLIENT[@]}" "$1" "$URL" 5
    assert_results "5x error"
    assert_requests 3
    assert_equal "$(logged '.outcome == "ambiguous"')" 3
}

@test "httpx: a reply that is lost over TLS is a failure" { loses_replies httpx; }
@test "async httpx: so it is" { loses_replies httpx_async; }
@test "aiohttp: so it is" { loses_replies aiohttp; }

@test "an asynchronous client's time-out over TLS is a failure" {
    serve https hang
    run -0 --separate-stderr allowing 0 TIMEOUT_S=2 "${CLIENT[@]}" httpx_async "$URL" 2
    assert_results "1x timeout, 1x error"
    assert_requests 1
}

@test "so it is when the client closes with bytes unread" {
    serve https hang
    run -0 --separate-stderr allowing 0 "$PYTHON" -S "$SCRIPTS/tls_gives_up.py" "$PORT"
    assert_results "1x timeout, 1x error"
    assert_requests 1
}

@test "so it is when asyncio goes on waiting for a stuck server's goodbye" {
    serve https '200;delay=20'
    run -0 --separate-stderr allowing 0 TIMEOUT_S=1.5 "${CLIENT[@]}" aiohttp "$URL" 2
    assert_results "1x timeout, 1x error"
    assert_requests 1
}

@test "a request that asyncio cancels quickly is no failure, whatever comes after its goodbye" {
    serve https '200;delay=1'
    run -0 --separate-stderr allowing 0 TIMEOUT_S=0.3 "${CLIENT[@]}" aiohttp "$URL" 8
    assert_results "8x timeout"
    assert_equal "$(logged '.outcome == "ambiguous"')" 0
}

counted_once() {
    serve "$1" 503
    run allowing 2 CURL_CA_BUNDLE="${SSL_CERT_FILE:-}" curl -s "$URL" "$URL" "$URL" "$URL" "$URL"
    assert_requests 3
    assert_equal "$(logged)" 5
    assert_equal "$(summed calls)" 1
}

@test "libcurl's requests are not counted again" {
    over_both counted_once
}

# A busy machine can only make a loop slower, so the time is bounded from below: 40 refusals, less
# the 10 that show a non-blocking loop to be spinning, at about 10 ms each.
sleeps_when_refused() {
    serve "$2" 503
    run -0 --separate-stderr allowing 0 "${CLIENT[@]}" "$1" "$URL" 41
    assert_results "1x 503, 40x error"
    assert_between "$(jq -s 'map(select(.event == "attempt") | .time
                                 | (.[:19] + "Z" | fromdate) + ("0" + .[19:-1] | tonumber))
                             | (max - min) * 1000 | round' "$LOG")" 280 60000
}

@test "a blocking catch-all loop is paced" { over_both sleeps_when_refused urllib; }
@test "so is one with a time-out" { over_both sleeps_when_refused urllib_timeout; }
@test "so is an asynchronous one" { over_both sleeps_when_refused aiohttp; }
