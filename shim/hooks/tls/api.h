/* The real libssl's functions. The shim never links it, and needs so little of it that it does not
 * need its headers either. */
#ifndef RETRYCAP_TLS_API_H
#define RETRYCAP_TLS_API_H

#include "../../host/library.h"

typedef struct ssl_st SSL;
typedef struct bio_st BIO;
typedef void ex_data_free(void *parent, void *data, void *all, int index, long number,
                          void *pointer);
typedef int ex_data_copy(void *to, const void *from, void **data, int index, long number,
                         void *pointer);

enum {
    SSL_ERROR_SSL = 1,
    SSL_ERROR_SYSCALL = 5,
    SSL_ERROR_ZERO_RETURN = 6,
    SSL_CTRL_MODE = 33,
    SSL_MODE_ENABLE_PARTIAL_WRITE = 1,
    CRYPTO_EX_INDEX_SSL = 0,
};

int SSL_read(SSL *ssl, void *bytes, int size);
int SSL_write(SSL *ssl, const void *bytes, int size);
int SSL_read_ex(SSL *ssl, void *bytes, size_t size, size_t *done);
int SSL_write_ex(SSL *ssl, const void *bytes, size_t size, size_t *done);
int SSL_shutdown(SSL *ssl);
int SSL_get_error(const SSL *ssl, int result);
int SSL_is_server(const SSL *ssl);
int SSL_get_wfd(const SSL *ssl);
BIO *SSL_get_wbio(const SSL *ssl);
BIO *SSL_get_rbio(const SSL *ssl);
long SSL_ctrl(SSL *ssl, int command, long number, void *pointer);
size_t SSL_get_client_random(const SSL *ssl, unsigned char *bytes, size_t size);
void *SSL_get_ex_data(const SSL *ssl, int index);
int SSL_set_ex_data(SSL *ssl, int index, void *data);
int CRYPTO_get_ex_new_index(int class, long number, void *pointer, void *create, ex_data_copy *copy,
                            ex_data_free *release);
const char *BIO_method_name(const BIO *bio);
uint64_t BIO_number_read(BIO *bio);

/* clang-format off */
#define TLS_FUNCTIONS(X) \
    X(SSL_read) X(SSL_write) X(SSL_read_ex) X(SSL_write_ex) X(SSL_get_error) X(SSL_is_server) \
    X(SSL_get_wfd) X(SSL_get_wbio) X(SSL_ctrl) X(SSL_get_client_random) X(SSL_get_ex_data) \
    X(SSL_set_ex_data) X(CRYPTO_get_ex_new_index) X(BIO_method_name) X(SSL_get_rbio) \
    X(BIO_number_read) X(SSL_shutdown)
/* clang-format on */

enum { TLS_FUNCTIONS(LIBRARY_FUNCTION_ID) TLS_FUNCTION_COUNT };

#endif
