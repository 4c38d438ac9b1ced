/* Attempts at quick_server, by each of the ways that the shim watches. */
#ifndef RETRYCAP_TESTS_LOAD_H
#define RETRYCAP_TESTS_LOAD_H

#include "../integration/programs/hazard.h"

#include <curl/curl.h>

static uint16_t dead_port;

static inline void aim_at_both(char **ports)
{
    aim_at(ports[0]);
    dead_port = htons((uint16_t)strtol(ports[1], NULL, 10));
}

/* Resets when closed, so that thousands of them leave no ports waiting. */
static inline int brief_connection(void)
{
    int fd = connected();
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    return fd;
}

/* GET /KIND/NUMBER. False if the connection broke. */
static inline bool ask_for(int fd, const char *kind, long number)
{
    char text[128];
    int length =
        snprintf(text, sizeof text, "GET /%s/%ld HTTP/1.1\r\nHost: a\r\n\r\n", kind, number);
    return send(fd, text, (size_t)length, MSG_NOSIGNAL) == length &&
           read(fd, text, sizeof text) > 0;
}

static inline void ask_afresh_for(const char *kind, long number)
{
    int fd = brief_connection();
    ask_for(fd, kind, number);
    close(fd);
}

static inline CURL *handle_for(const char *kind, long number)
{
    char url[128];
    snprintf(url, sizeof url, "http://127.0.0.1:%d/%s/%ld", ntohs(server.sin_port), kind, number);
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    return easy;
}

/* At 127.1.0.1 and the loopback addresses after it. */
static inline void dial_dead(uint32_t number)
{
    struct sockaddr_in dead = {.sin_family = AF_INET, .sin_port = dead_port};
    dead.sin_addr.s_addr = htonl(INADDR_LOOPBACK + 0x10000 + number);
    int fd = tcp_socket(0);
    CHECK(connect(fd, (struct sockaddr *)&dead, sizeof dead) == -1 && errno == ECONNREFUSED);
    close(fd);
}

/* A thread that reads from another socket between refusals is not slowed down. */
static inline void seem_busy(void)
{
    static _Thread_local int ends[2];
    char byte;
    CHECK(ends[1] || !socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends));
    CHECK(write(ends[1], "", 1) == 1 && read(ends[0], &byte, 1) == 1);
}

#endif
