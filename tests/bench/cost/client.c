/* usage: client WAY [-n REQUESTS] [-t THREADS] [-p PORT] [-u PATH] [-b BODY_BYTES] [-e STATUS]
 *                   [-a] [-d] [-m] [-s]
 * -a adds an API's headers, -d makes each URL distinct, -s uses TLS.
 * Prints the wall and CPU nanoseconds per request, and with -m the resident KiB at the peak. */
#include "client.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 64 };

static const struct {
    const char *name;
    driver *drive;
} ways[] = {
    {"easy", drive_easy},     {"reset", drive_reset},         {"multi", drive_multi},
    {"socket", drive_socket}, {"reconnect", drive_reconnect}, {"connect", drive_connect},
    {"read", drive_read},     {"write", drive_write},
};

static const char *const no_headers[] = {NULL};
static const char *const api_headers[] = {
    "Authorization: Bearer 0123456789abcdef0123456789abcdef0123456789abcdef",
    "Content-Type: application/json",
    "Accept: application/json",
    "User-Agent: orders-client/2.4.1",
    "Idempotency-Key: 7b0c1f0e-52a4-4c0b-9d55-0d6f5a1c2e33",
    "traceparent: 00-5c1e8a7d90b34f6aa2d4c7e1f0b39d28-1a2b3c4d5e6f7081-01",
    NULL,
};

static struct plan plan = {.path = "/small", .headers = no_headers, .requests = 1, .status = 200};
static driver *drive;
static bool weighs;
static pthread_barrier_t all_threads;
static long peak_kib;

void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "client: failed: %s\n", what);
    exit(1);
}

void put_serial(char *end, long serial)
{
    for (size_t i = 1; i < sizeof SERIAL_DIGITS; i++, serial /= 10)
        *--end = (char)('0' + serial % 10);
}

static double now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static long resident_kib(void)
{
    char line[LINE_SIZE];
    long kib = 0;
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    require(file, "open smaps_rollup");
    while (!kib && fgets(line, sizeof line, file))
        if (!strncmp(line, "Rss:", 4))
            kib = strtol(line + 4, NULL, 10);
    fclose(file);
    return kib;
}

void reach_peak(void)
{
    if (!weighs)
        return;
    if (pthread_barrier_wait(&all_threads))
        peak_kib = resident_kib();
    pthread_barrier_wait(&all_threads);
}

static void *work(void *index)
{
    drive(&plan, (long)index * plan.requests);
    return NULL;
}

static long read_options(int argc, char **argv)
{
    long threads = 1;
    for (int option; (option = getopt(argc, argv, "n:t:p:u:b:e:adms")) != -1;) {
        long number = optarg ? strtol(optarg, NULL, 10) : 0;
        require(option != '?', "options");
        threads = option == 't' ? number : threads;
        plan.requests = option == 'n' ? number : plan.requests;
        plan.port = option == 'p' ? (int)number : plan.port;
        plan.path = option == 'u' ? optarg : plan.path;
        plan.body_size = option == 'b' ? (size_t)number : plan.body_size;
        plan.status = option == 'e' ? number : plan.status;
        plan.headers = option == 'a' ? api_headers : plan.headers;
        plan.distinct |= option == 'd';
        weighs |= option == 'm';
        plan.tls |= option == 's';
    }
    for (size_t i = 0; optind < argc && i < sizeof ways / sizeof *ways; i++)
        if (!strcmp(argv[optind], ways[i].name))
            drive = ways[i].drive;
    require(drive && threads >= 1 && threads <= MAX_THREADS, "a known way and 1 to 64 threads");
    return threads;
}

int main(int argc, char **argv)
{
    long threads = read_options(argc, argv);
    /* On a socket a body is one piece, sent over and over. */
    size_t held = drive == drive_socket ? PIECE_SIZE : plan.body_size + 1;
    char *body = malloc(held);
    require(body, "malloc");
    plan.body = memset(body, 'x', held);

    pthread_barrier_init(&all_threads, NULL, (unsigned)threads);
    pthread_t others[MAX_THREADS];
    double wall_ns = now_ns(CLOCK_MONOTONIC), cpu_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID);
    for (long i = 1; i < threads; i++)
        require(!pthread_create(&others[i], NULL, work, (void *)i), "pthread_create");
    work(NULL);
    for (long i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    wall_ns = now_ns(CLOCK_MONOTONIC) - wall_ns;
    cpu_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns;

    double requests = (double)(threads * plan.requests);
    printf("%f %f %ld\n", wall_ns / requests, cpu_ns / requests, peak_kib);
    free(body);
    return 0;
}
