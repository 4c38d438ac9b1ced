# For tests in which a fleet storms: each starts with a server that is down, and a Redis.
# shellcheck shell=bash

load ../integration/helpers
load ../integration/fleet

setup() {
    common_setup
    start_server 503
    start_redis
}
