/* A thread loses the processor inside the shim, while others use its descriptor. The shim's own
 * calls to libc are where it is stopped. See hazard.h. */
#include "channel.h"

#include <dlfcn.h>
#include <setjmp.h>

static struct channel shared;
static _Thread_local bool stops_at_clock, jumps_at_clock, stops_after_shutdown;
static jmp_buf landing;
static atomic_bool stopped, reading, read_ended;

static void stop_until_released(void)
{
    for (stopped = true; stopped;)
        poll(NULL, 0, 1);
}

static void wait_until(const atomic_bool *flag)
{
    while (!*flag)
        poll(NULL, 0, 1);
}

/* The name differs only in C, where libc's header has made the real one variadic. */
long stopping_syscall(long number, long a, long b, long c, long d, long e,
                      long f) __asm__("syscall");

long stopping_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    long result = ((__typeof__(&syscall))dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
    if (number == SYS_shutdown && stops_after_shutdown)
        wait_until(&read_ended);
    return result;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (jumps_at_clock) {
        jumps_at_clock = false;
        longjmp(landing, 1);
    }
    if (stops_at_clock) {
        stops_at_clock = false;
        stop_until_released();
    }
    return (int)syscall(SYS_clock_gettime, clock, time);
}

static void *read_slowly(void *unused)
{
    stops_at_clock = true;
    CHECK(channel_status(shared) == 204);
    return unused;
}

static void descriptor_is_reused_under_reader(void)
{
    pthread_t reader;
    shared = channel_on(connected());
    CHECK(channel_get(shared, "/orders") && !pthread_create(&reader, NULL, read_slowly, NULL));
    wait_until(&stopped);
    for (int i = 0; i < 2; i++)
        CHECK(!close(shared.fd) && connected() == shared.fd);
    stopped = false;
    CHECK(!pthread_join(reader, NULL) && !close(shared.fd));
    CHECK(channel_ask(channel_on(connected()), "/orders") == 204);
}

/* As a signal handler might. */
static void reader_jumps_away(void)
{
    shared = channel_on(connected());
    CHECK(channel_get(shared, "/other"));
    jumps_at_clock = true;
    if (!setjmp(landing))
        channel_status(shared);
    CHECK(!jumps_at_clock);
    for (int i = 0; i < ATTEMPTS; i++) {
        CHECK(!close(shared.fd) && connected() == shared.fd);
        channel_ask(shared, "/orders");
    }
}

static void *read_until_broken(void *unused)
{
    char byte;
    reading = true;
    CHECK(read(shared.fd, &byte, 1) == -1 && errno == ECONNRESET);
    read_ended = true;
    return unused;
}

/* SIGPIPE would end the program. */
static void reader_wakes_before_refusal_ends(void)
{
    pthread_t reader;
    shared = channel_on(connected());
    CHECK(channel_ask(shared, "/orders") == 503);
    CHECK(!pthread_create(&reader, NULL, read_until_broken, NULL));
    wait_until(&reading);
    poll(NULL, 0, 100);
    stops_after_shutdown = true;
    CHECK(!channel_get(shared, "/orders") && !pthread_join(reader, NULL));
    CHECK(write(shared.fd, "\r\n", 2) == -1 && errno == ECONNRESET);
}

int main(int argc, char **argv)
{
    static const struct hazard hazards[] = {
        {"descriptor-is-reused-under-reader", descriptor_is_reused_under_reader},
        {"reader-jumps-away", reader_jumps_away},
        {"reader-wakes-before-refusal-ends", reader_wakes_before_refusal_ends},
        {NULL, NULL},
    };
    return run_case(hazards, argc, argv);
}
