/* A TLS 1.2 server that renegotiates between its first request and the reply, as one that wants a
 * client certificate for some paths does. It answers 200, and takes a connection for each request.
 * It prints its port, and then for each request the handshakes that its connection had.
 *
 * usage: renegotiator PEM CUE    (PEM has its key and certificate; a request ends with CUE) */
#include "hazard.h"

#include <openssl/ssl.h>

/* A request that is given up sooner than a second is no failure. */
enum { DELAY_MS = 1100 };

static bool read_request(SSL *ssl, const char *cue)
{
    char request[2048] = "";
    for (size_t length = 0, got; !strstr(request, cue); length += got)
        if (!SSL_read_ex(ssl, request + length, sizeof request - 1 - length, &got))
            return false;
    return true;
}

static void renegotiate(SSL *ssl)
{
    poll(NULL, 0, DELAY_MS);
    SSL_clear_mode(ssl, SSL_MODE_AUTO_RETRY);
    CHECK(SSL_renegotiate(ssl) && SSL_do_handshake(ssl) == 1);
    while (SSL_renegotiate_pending(ssl))
        CHECK(SSL_get_error(ssl, SSL_peek(ssl, &(char){0}, 1)) == SSL_ERROR_WANT_READ);
}

static void converse(SSL_CTX *context, int fd, const char *cue)
{
    static const char reply[] = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
    long before = SSL_CTX_sess_accept_good(context);
    SSL *ssl = SSL_new(context);
    if (SSL_set_fd(ssl, fd) && SSL_accept(ssl) == 1 && read_request(ssl, cue)) {
        if (!before)
            renegotiate(ssl);
        dprintf(STDOUT_FILENO, "%ld\n", SSL_CTX_sess_accept_good(context) - before);
        SSL_write(ssl, reply, sizeof reply - 1);
        SSL_shutdown(ssl);
    }
    SSL_free(ssl);
    close(fd);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3 && signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    CHECK(SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION));
    CHECK(SSL_CTX_use_certificate_chain_file(context, argv[1]));
    CHECK(SSL_CTX_use_PrivateKey_file(context, argv[1], SSL_FILETYPE_PEM));

    int listener = tcp_socket(0);
    socklen_t length = sizeof server;
    aim_at("0");
    CHECK(!bind(listener, (struct sockaddr *)&server, length) && !listen(listener, 1));
    CHECK(!getsockname(listener, (struct sockaddr *)&server, &length));
    dprintf(STDOUT_FILENO, "%d\n", ntohs(server.sin_port));
    for (;;)
        converse(context, accept(listener, NULL, NULL), argv[2]);
}
