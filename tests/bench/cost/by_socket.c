/* Requests written straight to a socket or to OpenSSL, and calls that carry no request. */
#include "client.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct link {
    int fd;
    SSL *ssl;
};

struct head {
    char text[LINE_SIZE];
    int length, path_end;
};

static struct link dial(const struct plan *plan)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)plan->port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct link link = {socket(AF_INET, SOCK_STREAM, 0), NULL};
    setsockopt(link.fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    require(!connect(link.fd, (struct sockaddr *)&address, sizeof address), "connect");
    if (plan->tls) {
        SSL_CTX *context = SSL_CTX_new(TLS_client_method());
        link.ssl = SSL_new(context);
        SSL_CTX_free(context);
        require(SSL_set_fd(link.ssl, link.fd) && SSL_connect(link.ssl) == 1, "the handshake");
    }
    return link;
}

static void hang_up(struct link link)
{
    if (link.ssl)
        SSL_free(link.ssl);
    close(link.fd);
}

static void put(struct link link, const char *bytes, size_t size)
{
    ssize_t sent = link.ssl ? SSL_write(link.ssl, bytes, (int)size) : send(link.fd, bytes, size, 0);
    require(sent == (ssize_t)size, "a whole write");
}

static long get(struct link link, char *piece)
{
    long got =
        link.ssl ? SSL_read(link.ssl, piece, PIECE_SIZE) : recv(link.fd, piece, PIECE_SIZE, 0);
    require(got > 0, "a read");
    return got;
}

static void compose(struct head *head, const struct plan *plan)
{
    FILE *text = fmemopen(head->text, sizeof head->text, "w");
    require(text, "fmemopen");
    head->path_end = fprintf(text, "%s %s%s", plan->body_size ? "POST" : "GET", plan->path,
                             plan->distinct ? "/" SERIAL_DIGITS : "");
    fprintf(text, " HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n", plan->port);
    for (const char *const *header = plan->headers; *header; header++)
        fprintf(text, "%s\r\n", *header);
    if (plan->body_size)
        fprintf(text, "Content-Length: %zu\r\n", plan->body_size);
    fputs("\r\n", text);
    head->length = (int)ftell(text);
    fclose(text);
}

/* The servers send a reply's head in one piece, and always give its length. */
static void exchange(struct link link, const struct plan *plan, struct head *head, long serial)
{
    if (plan->distinct)
        put_serial(head->text + head->path_end, serial);
    put(link, head->text, (size_t)head->length);
    for (size_t left = plan->body_size, size; left; left -= size) {
        size = left < PIECE_SIZE ? left : PIECE_SIZE;
        put(link, plan->body, size);
    }
    char piece[PIECE_SIZE + 1];
    long got = get(link, piece);
    piece[got] = '\0';
    const char *length = strstr(piece, "ength: "), *end = strstr(piece, "\r\n\r\n");
    if (!length || !end || strtol(piece + strlen("HTTP/1.1 "), NULL, 10) != plan->status) {
        require(false, "the expected reply");
        return;
    }
    long total = end + 4 - piece + strtol(length + strlen("ength: "), NULL, 10);
    while (got < total)
        got += get(link, piece);
}

void drive_socket(const struct plan *plan, long first)
{
    struct head head;
    compose(&head, plan);
    struct link link = dial(plan);
    for (long serial = first; serial < first + plan->requests; serial++)
        exchange(link, plan, &head, serial);
    reach_peak();
    hang_up(link);
}

void drive_reconnect(const struct plan *plan, long first)
{
    struct head head;
    compose(&head, plan);
    for (long serial = first; serial < first + plan->requests; serial++) {
        struct link link = dial(plan);
        exchange(link, plan, &head, serial);
        hang_up(link);
    }
}

void drive_connect(const struct plan *plan, long first)
{
    for (long serial = first; serial < first + plan->requests; serial++)
        hang_up(dial(plan));
}

void drive_read(const struct plan *plan, long first)
{
    char byte;
    int fd = open("/dev/zero", O_RDONLY);
    for (long serial = first; serial < first + plan->requests; serial++)
        require(read(fd, &byte, 1) == 1, "read");
    close(fd);
}

void drive_write(const struct plan *plan, long first)
{
    int fd = open("/dev/null", O_WRONLY);
    for (long serial = first; serial < first + plan->requests; serial++)
        require(write(fd, "x", 1) == 1, "write");
    close(fd);
}
