/* One turn of each of the three event loops that libcurl's multi interface supports. Each waits as
 * long as libcurl says, so a refusal that fails to wake the loop shows as a hang. */
#ifndef RETRYCAP_TEST_MULTI_LOOPS_H
#define RETRYCAP_TEST_MULTI_LOOPS_H

#include <curl/curl.h>
#include <poll.h>
#include <sys/select.h>

enum { LONG_WAIT_MS = 120000, WATCHED_MAX = 256 };

static struct pollfd watched[WATCHED_MAX]; /* by descriptor */
static long timer_ms = -1;

static void turn_poll(CURLM *multi)
{
    int running;
    curl_multi_poll(multi, NULL, 0, LONG_WAIT_MS, NULL);
    curl_multi_perform(multi, &running);
}

static void turn_fdset(CURLM *multi)
{
    fd_set readable, writable, broken;
    int highest, running;
    long wait_ms;
    FD_ZERO(&readable);
    FD_ZERO(&writable);
    FD_ZERO(&broken);
    curl_multi_fdset(multi, &readable, &writable, &broken, &highest);
    curl_multi_timeout(multi, &wait_ms);
    if (wait_ms < 0)
        wait_ms = LONG_WAIT_MS;
    struct timeval wait = {wait_ms / 1000, wait_ms % 1000 * 1000};
    select(highest + 1, &readable, &writable, &broken, &wait);
    curl_multi_perform(multi, &running);
}

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *socket_context)
{
    (void)easy, (void)context, (void)socket_context;
    if (fd >= WATCHED_MAX)
        return -1;
    watched[fd].fd = what == CURL_POLL_REMOVE ? -1 : fd;
    watched[fd].events = (what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0);
    return 0;
}

static int on_timer(CURLM *multi, long wait_ms, void *context)
{
    (void)multi, (void)context;
    timer_ms = wait_ms;
    return 0;
}

static void use_socket_action(CURLM *multi)
{
    for (int fd = 0; fd < WATCHED_MAX; fd++)
        watched[fd].fd = -1;
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, on_timer);
}

static void turn_socket_action(CURLM *multi)
{
    int running;
    if (poll(watched, WATCHED_MAX, (int)timer_ms) == 0) {
        timer_ms = -1;
        curl_multi_socket_action(multi, CURL_SOCKET_TIMEOUT, 0, &running);
        return;
    }
    for (int fd = 0; fd < WATCHED_MAX; fd++)
        if (watched[fd].fd == fd && watched[fd].revents)
            curl_multi_socket_action(multi, fd, 0, &running);
}

#endif
