#include "tls.h"

#ifdef HAVE_HIREDIS_SSL

#include <hiredis/hiredis_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <string.h>

/* The first file that cannot be used, or NULL. */
static const char *load(SSL_CTX *setup, const struct tls_files *files)
{
    const char *key = files->key ? files->key : files->certificate;
    if (!files->authority && !SSL_CTX_set_default_verify_paths(setup))
        return "the system's certificates";
    if (files->authority && !SSL_CTX_load_verify_locations(setup, files->authority, NULL))
        return files->authority;
    if (files->certificate && !SSL_CTX_use_certificate_chain_file(setup, files->certificate))
        return files->certificate;
    return key && !SSL_CTX_use_PrivateKey_file(setup, key, SSL_FILETYPE_PEM) ? key : NULL;
}

/* hiredis's own set-up does not check the server's name. */
static SSL *new_session(const struct tls_files *files, struct text *problem)
{
    ERR_clear_error();
    SSL_CTX *setup = SSL_CTX_new(TLS_client_method());
    const char *culprit = setup ? load(setup, files) : NULL;
    SSL *session = setup && !culprit ? SSL_new(setup) : NULL;
    SSL_CTX_free(setup);
    if (session) {
        SSL_set_min_proto_version(session, TLS1_2_VERSION);
        SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
        return session;
    }
    unsigned long error = ERR_peek_error();
    const char *cause = ERR_GET_LIB(error) == ERR_LIB_SYS ? strerror(ERR_GET_REASON(error))
                                                          : ERR_reason_error_string(error);
    text_add(problem, culprit ? culprit : "TLS");
    text_add(problem, ": ");
    text_add(problem, cause ? cause : "OpenSSL cannot use it");
    return NULL;
}

bool tls_check(const struct tls_files *files, struct text *problem)
{
    SSL *session = new_session(files, problem);
    bool usable = session != NULL;
    SSL_free(session);
    return usable;
}

bool tls_start(redisContext *context, const struct tls_files *files, const char *host,
               struct text *problem)
{
    SSL *session = new_session(files, problem);
    if (!session)
        return false;
    bool named = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) ||
                 (SSL_set1_host(session, host) && SSL_set_tlsext_host_name(session, host));
    /* The context owns the session only if this succeeds. */
    if (named && redisInitiateSSL(context, session) == REDIS_OK)
        return true;
    long verdict = SSL_get_verify_result(session);
    text_add(problem, "TLS handshake failed: ");
    text_add(problem,
             verdict == X509_V_OK ? context->errstr : X509_verify_cert_error_string(verdict));
    SSL_free(session);
    return false;
}

#else

bool tls_check(const struct tls_files *files, struct text *problem)
{
    (void)files;
    text_add(problem, "rediss:// needs TLS, and this retrycap was built on a hiredis without it. "
                      "Build it with hiredis 1.0 or later and hiredis_ssl, or use a local tunnel");
    return false;
}

bool tls_start(redisContext *context, const struct tls_files *files, const char *host,
               struct text *problem)
{
    (void)context;
    (void)host;
    return tls_check(files, problem);
}

#endif
