/* A libssl that encrypts nothing. Like the real one it passes bytes to the hooked socket calls,
 * which stopped watching at the handshake. */
#include <openssl/ssl.h>
#include <stdlib.h>
#include <sys/socket.h>

struct ssl_st {
    const void *method; /* retrycap finds an object's library by this */
    void *data;
    int fd;
    char own_cache_lines[256];
};

static char method;

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
#define RETURNS(value, declaration) \
    declaration \
    { \
        return value; \
    }

/* clang-format off */
RETURNS(NULL, const SSL_METHOD *TLS_client_method(void))
RETURNS(NULL, SSL_CTX *SSL_CTX_new(const SSL_METHOD *kind))
RETURNS(, void SSL_CTX_free(SSL_CTX *context))
RETURNS("TLSv1.3", const char *SSL_get_version(const SSL *ssl))
RETURNS(SSL_ERROR_NONE, int SSL_get_error(const SSL *ssl, int result))
RETURNS(1, int SSL_shutdown(SSL *ssl))
RETURNS(0, int SSL_is_server(const SSL *ssl))
RETURNS(ssl->fd, int SSL_get_wfd(const SSL *ssl))
RETURNS((ssl->fd = fd, 1), int SSL_set_fd(SSL *ssl, int fd))
RETURNS((BIO *)&method, BIO *SSL_get_wbio(const SSL *ssl))
RETURNS((BIO *)&method, BIO *SSL_get_rbio(const SSL *ssl))
RETURNS(0, uint64_t BIO_number_read(BIO *bio))
RETURNS("socket", const char *BIO_method_name(const BIO *bio))
RETURNS(0, long SSL_ctrl(SSL *ssl, int command, long number, void *pointer))
RETURNS(0, size_t SSL_get_client_random(const SSL *ssl, unsigned char *bytes, size_t size))
RETURNS(ssl->data, void *SSL_get_ex_data(const SSL *ssl, int index))
RETURNS((ssl->data = data, 1), int SSL_set_ex_data(SSL *ssl, int index, void *data))
RETURNS(0, int CRYPTO_get_ex_new_index(int class, long number, void *pointer,
                                       CRYPTO_EX_new *create, CRYPTO_EX_dup *copy,
                                       CRYPTO_EX_free *release))
RETURNS(send(ssl->fd, "\x16\x03\x01", 3, 0) > 0, int SSL_connect(SSL *ssl))
RETURNS((int)send(ssl->fd, bytes, size, 0), int SSL_write(SSL *ssl, const void *bytes, int size))
RETURNS((int)recv(ssl->fd, bytes, size, 0), int SSL_read(SSL *ssl, void *bytes, int size))
RETURNS(0, int SSL_write_ex(SSL *ssl, const void *bytes, size_t size, size_t *done))
RETURNS(0, int SSL_read_ex(SSL *ssl, void *bytes, size_t size, size_t *done))
/* clang-format on */

SSL *SSL_new(SSL_CTX *context)
{
    SSL *ssl = calloc(1, sizeof *ssl);
    if (ssl)
        ssl->method = &method;
    return ssl;
}

void SSL_free(SSL *ssl)
{
    free(ssl);
}
/* NOLINTEND(misc-unused-parameters) */
