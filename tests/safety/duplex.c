/* duplex PORT: on each of several connections one thread writes requests while another reads the
 * replies, so that a sanitizer sees both halves of a stream at once. Healthy calls are pipelined,
 * and then one call storms until the connection breaks. Prints how many healthy replies came.
 *
 * OpenSSL allows one call at a time on a connection, so TLS is on memory buffers under a mutex, and
 * the socket is read and written outside it. The mutex orders nothing that passes by the socket. */
#include "../integration/programs/channel.h"
#include "sanitizer.h"

#include <semaphore.h>

enum { CONNECTIONS = 6, HEALTHY = 100, PIPELINE = 4, STORM = 30, BUFFER_SIZE = 4096 };

struct duplex {
    struct channel channel;
    pthread_mutex_t mutex;
    sem_t room; /* for requests in flight */
    long number;
    int healthy_replies;
};

/* One thread at a time calls this, so records leave in order. */
static bool flush_tls(struct duplex *duplex)
{
    char bytes[BUFFER_SIZE];
    pthread_mutex_lock(&duplex->mutex);
    int length = BIO_read(SSL_get_wbio(duplex->channel.ssl), bytes, sizeof bytes);
    pthread_mutex_unlock(&duplex->mutex);
    return length <= 0 || send(duplex->channel.fd, bytes, (size_t)length, MSG_NOSIGNAL) == length;
}

static bool feed_tls(struct duplex *duplex)
{
    char bytes[BUFFER_SIZE];
    int length = (int)read(duplex->channel.fd, bytes, sizeof bytes);
    pthread_mutex_lock(&duplex->mutex);
    bool fed = length > 0 && BIO_write(SSL_get_rbio(duplex->channel.ssl), bytes, length) == length;
    pthread_mutex_unlock(&duplex->mutex);
    return fed;
}

static void shake_hands(struct duplex *duplex)
{
    SSL *ssl = duplex->channel.ssl;
    SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    while (SSL_connect(ssl) != 1)
        CHECK(flush_tls(duplex) && feed_tls(duplex));
    CHECK(flush_tls(duplex));
}

static bool get(struct duplex *duplex, const char *kind, long number)
{
    char target[64];
    snprintf(target, sizeof target, "/%s/%ld", kind, number);
    if (!duplex->channel.ssl)
        return channel_get(duplex->channel, target);
    pthread_mutex_lock(&duplex->mutex);
    bool written = channel_get(duplex->channel, target);
    pthread_mutex_unlock(&duplex->mutex);
    return written && flush_tls(duplex);
}

static int receive(struct duplex *duplex, char *bytes, int size)
{
    if (!duplex->channel.ssl)
        return (int)read(duplex->channel.fd, bytes, (size_t)size);
    for (;;) {
        pthread_mutex_lock(&duplex->mutex);
        int length = SSL_read(duplex->channel.ssl, bytes, size);
        bool starved = SSL_get_error(duplex->channel.ssl, length) == SSL_ERROR_WANT_READ;
        pthread_mutex_unlock(&duplex->mutex);
        if (!starved || !feed_tls(duplex))
            return length;
    }
}

/* The server ends each body with a mark: + for a healthy call, and ! for the storm. */
static void *read_replies(void *context)
{
    struct duplex *duplex = context;
    char bytes[BUFFER_SIZE];
    for (int length; (length = receive(duplex, bytes, sizeof bytes)) > 0;) {
        for (int i = 0; i < length; i++) {
            duplex->healthy_replies += bytes[i] == '+';
            if (bytes[i] == '+' || bytes[i] == '!')
                sem_post(&duplex->room);
        }
    }
    return NULL;
}

static void take_room(struct duplex *duplex, int requests)
{
    while (requests--)
        CHECK(!sem_wait(&duplex->room));
}

static void converse(struct duplex *duplex)
{
    duplex->channel = (struct channel){connected(), new_ssl()};
    if (duplex->channel.ssl)
        shake_hands(duplex);
    pthread_t reader;
    CHECK(!pthread_create(&reader, NULL, read_replies, duplex));
    for (long i = 0; i < HEALTHY; i++) {
        take_room(duplex, 1);
        CHECK(get(duplex, "ok", i));
    }
    take_room(duplex, PIPELINE);
    for (int i = 0; i < STORM && get(duplex, "storm", duplex->number); i++)
        take_room(duplex, 1);
    shutdown(duplex->channel.fd, SHUT_RDWR);
    CHECK(!pthread_join(reader, NULL));
    SSL_free(duplex->channel.ssl);
    close(duplex->channel.fd);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    aim_at(argv[1]);
    load_debug_information();
    int healthy_replies = 0;
    for (long i = 0; i < CONNECTIONS; i++) {
        struct duplex duplex = {.mutex = PTHREAD_MUTEX_INITIALIZER, .number = i};
        CHECK(!sem_init(&duplex.room, 0, PIPELINE));
        converse(&duplex);
        healthy_replies += duplex.healthy_replies;
    }
    printf("%d\n", healthy_replies);
    return 0;
}
