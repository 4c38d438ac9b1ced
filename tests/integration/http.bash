# For tests of HTTP outside libcurl. Load it after helpers and clients.
# shellcheck shell=bash disable=SC2034

CLIENT=("$PYTHON" "$SCRIPTS/http_client.py")
TALK=("$PYTHON" -S "$SCRIPTS/http_talk.py")

GET='GET /orders HTTP/1.1|Host: shop||'
POST='POST /orders HTTP/1.1|Host: shop|' # its head is still open
BUSY='HTTP/1.1 503 Busy|Content-Length: 0||'

# serve SCHEME STEP...: start_server, for http or https, with a certificate that clients trust.
# Exports $SCHEME.
serve() {
    export SCHEME=$1
    if [[ $1 == https ]]; then
        start_server --tls "${@:2}"
        export SSL_CERT_FILE=$CERTIFICATE
    else
        start_server "${@:2}"
    fi
}

# over_both COMMAND...: runs COMMAND with http as its last word, then with https and a new log.
over_both() {
    "$@" http
    rm -f "$LOG"
    "$@" https
}

# start_canned CUE ANSWER [close]: starts programs/http_canned.py, and sets $URL, $PORT and $SERVER.
start_canned() {
    SERVER=$(mktemp -d "$HARNESS/canned.XXXXXX")
    background "$PYTHON" -S "$SCRIPTS/http_canned.py" "$SERVER" "$@"
    wait_until test -s "$SERVER/port"
    PORT=$(<"$SERVER/port")
    URL=http://127.0.0.1:$PORT
}

# received TEXT: how often the canned server has had it.
received() {
    grep -aoF "$1" "$SERVER/received" | wc -l
}

# talk RETRIES [key=value...] TRIES STEP...: programs/http_talk.py to $URL, allowing RETRIES.
talk() {
    local allowed=("$1")
    shift
    while [[ $1 == *=* ]]; do
        allowed+=("$1")
        shift
    done
    run -0 allowing "${allowed[@]}" "${TALK[@]}" "$URL" "$@"
}
