#!/usr/bin/env bats
# Model SDKs and agent frameworks, unmodified and over https. `make test-sdks` runs these.

load ../integration/helpers
load ../integration/clients

BUSY='503;retry-after-ms: 1' # spares the tests the SDKs' own backoff

setup() {
    common_setup
    unset "${!OPENAI_@}" "${!ANTHROPIC_@}" "${!LANGSMITH_@}" "${!LANGCHAIN_@}"
    export LANGSMITH_TRACING=false OTEL_SDK_DISABLED=true AWS_EC2_METADATA_DISABLED=true
    AGENT=("${SDKS_PREFIX:?}/bin/python" "$BATS_TEST_DIRNAME/agent.py")
    export TIME_LIMIT=300
}

start_model_server() {
    start_server --tls "$@"
    export SSL_CERT_FILE=$CERTIFICATE
}

@test "a shell loop around LangGraph around the OpenAI SDK sends 27 requests by itself" {
    start_model_server "$BUSY"
    run bare "$THRICE" "${AGENT[@]}" openai "$URL" langgraph
    assert_requests 27
}

@test "under retrycap run that stack sends 7, and the log has its three layers" {
    start_model_server 503
    run capped_run --log "$LOG" -- "$THRICE" "${AGENT[@]}" openai "$URL" langgraph
    assert_requests 7
    assert_equal "$(log_field 'select(.decision == "sent") | .layer // "first"')" \
        "first client client app app job job"
    assert_equal "$(logged '.decision == "refused"')" 20
}

# Nine attempts: the SDK's first three, and the first of each of tenacity's two retries.
adds_to_tenacity() {
    start_model_server "$BUSY"
    run -1 capped retry_after=ignore log="$LOG" "${AGENT[@]}" "$1" "$URL" tenacity
    assert_equal "$output" APIConnectionError
    assert_equal "$(request_field '.headers["x-stainless-retry-count"]' | xargs)" "0 1 2 0 0"
    assert_equal "$(logged '.reason == "inner_layer" and .layer == "client"')" 4
}

@test "OpenAI inside tenacity" { adds_to_tenacity openai; }
@test "async OpenAI inside tenacity" { adds_to_tenacity openai-async; }
@test "Anthropic inside tenacity" { adds_to_tenacity anthropic; }
@test "async Anthropic inside tenacity" { adds_to_tenacity anthropic-async; }

@test "an SDK that waits as it was told gets its answer, and is neither held nor refused" {
    start_model_server '429;retry-after-ms: 200;times=2' \
        '200;Content-Type: application/json;body={"id":"answer"}'
    run -0 capped log="$LOG" "${AGENT[@]}" openai "$URL"
    assert_equal "$output" answer
    assert_equal "$(log_field .outcome)" "throttled throttled success"
    assert_equal "$(logged '.waited_ms > 0')" 0
}
