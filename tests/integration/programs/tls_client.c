/* Repeats a GET over OpenSSL, a connection each, and prints the status or "reset". Like many small
 * programs it leaves SIGPIPE alone and always calls SSL_shutdown(). It reuses one SSL object, and
 * ends by copying it.
 *
 * usage: tls_client PORT TRIES [MS]    with MS, it half-closes that long after each request */
#include <arpa/inet.h>
#include <errno.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void get(SSL *ssl, const char *half_close_ms)
{
    static const char request[] = "GET / HTTP/1.1\r\nHost: shop\r\n\r\n";
    char reply[256] = "";
    int result = SSL_write(ssl, request, sizeof request - 1);
    if (result > 0 && half_close_ms) {
        usleep((useconds_t)strtol(half_close_ms, NULL, 10) * 1000);
        SSL_shutdown(ssl);
    }
    if (result > 0)
        result = SSL_read(ssl, reply, sizeof reply - 1);
    bool reset = SSL_get_error(ssl, result) == SSL_ERROR_SYSCALL && errno == ECONNRESET;
    printf("%.5s\n", result > 0 ? (reply[12] = '\0', reply + 9) : reset ? "reset" : "other");
}

int main(int count, char **words)
{
    if (count < 3 || signal(SIGPIPE, SIG_DFL) == SIG_ERR)
        return 2;
    struct sockaddr_in server = {.sin_family = AF_INET,
                                 .sin_port = htons((uint16_t)strtol(words[1], NULL, 10)),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *ssl = SSL_new(context);
    for (long left = strtol(words[2], NULL, 10); left > 0; left--) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        if (fd < 0 || connect(fd, (struct sockaddr *)&server, sizeof server) ||
            !SSL_set_fd(ssl, fd) || SSL_connect(ssl) != 1)
            return 1;
        get(ssl, words[3]);
        SSL_shutdown(ssl);
        close(fd);
        SSL_clear(ssl);
    }
    SSL_free(SSL_dup(ssl));
    SSL_free(ssl);
    SSL_CTX_free(context);
    return 0;
}
