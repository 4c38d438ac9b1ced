/* Threads that meet on one connection while a retry on it is held back or refused. See hazard.h. */
#include "channel.h"

/* The server's Retry-After is one second, and the shim may add a fifth. */
enum { LONGEST_HOLD_MS = 1250 };

struct worker {
    pthread_t thread;
    atomic_int id;
    long result;
};

static struct channel shared;
static struct worker writer, reader;
static atomic_bool parked;

static void *write_retry(void *unused)
{
    writer.id = (int)syscall(SYS_gettid);
    writer.result = channel_get(shared, "/orders");
    return unused;
}

static void *read_reply(void *unused)
{
    reader.id = (int)syscall(SYS_gettid);
    reader.result = channel_status(shared);
    return unused;
}

static void start_until_asleep(struct worker *worker, void *(*body)(void *))
{
    CHECK(!pthread_create(&worker->thread, NULL, body, NULL));
    while (!worker->id || !is_asleep(worker->id))
        usleep(1000);
}

static long result_of(struct worker *worker)
{
    CHECK(!pthread_join(worker->thread, NULL));
    return worker->result;
}

static void park(int signal_number)
{
    (void)signal_number;
    for (parked = true; parked;)
        poll(NULL, 0, 1);
}

/* A signal handler keeps the writer inside its wait, so a slow machine cannot end that early. */
static void hold_retry(void)
{
    CHECK(!sigaction(SIGUSR1, &(struct sigaction){.sa_handler = park}, NULL));
    start_until_asleep(&writer, write_retry);
    CHECK(!pthread_kill(writer.thread, SIGUSR1));
    while (!parked)
        usleep(1000);
}

/* True if it was written. */
static bool release_retry(void)
{
    poll(NULL, 0, LONGEST_HOLD_MS);
    parked = false;
    return result_of(&writer);
}

static void get_throttled(void)
{
    shared = channel_on(connected());
    CHECK(channel_ask(shared, "/orders") == 429);
}

/* The new connection has the old one's descriptor and its peer. */
static void descriptor_is_reused(void)
{
    get_throttled();
    hold_retry();
    CHECK(!close(shared.fd) && connected() == shared.fd);
    CHECK(!release_retry());
    CHECK(channel_ask(channel_on(shared.fd), "/other") == 200);
}

static void *read_to_end(void *unused)
{
    char byte;
    reader.id = (int)syscall(SYS_gettid);
    reader.result = read(shared.fd, &byte, 1);
    return unused;
}

static void descriptor_becomes_pipe(void)
{
    int ends[2];
    get_throttled();
    hold_retry();
    CHECK(!close(shared.fd) && !pipe(ends) && ends[0] == shared.fd);
    start_until_asleep(&reader, read_to_end);
    CHECK(!release_retry() && !close(ends[1]) && result_of(&reader) == 0);
}

static void reader_meets_held_writer(void)
{
    get_throttled();
    hold_retry();
    start_until_asleep(&reader, read_reply);
    CHECK(release_retry() && result_of(&reader) == 503);
    for (int i = 0; i < ATTEMPTS; i++)
        channel_ask(shared, "/orders");
}

static void reply_passes_held_writer(void)
{
    get_throttled();
    CHECK(channel_get(shared, "/other"));
    hold_retry();
    CHECK(channel_status(shared) == 200);
    CHECK(release_retry() && channel_status(shared) == 503);
}

static void storm_follows_passed_reply(void)
{
    reply_passes_held_writer();
    for (int i = 0; i < ATTEMPTS; i++)
        channel_ask(shared, "/orders");
}

static void *cancel_self_before(void *body)
{
    pthread_cancel(pthread_self());
    return (*(void *(**)(void *))body)(NULL);
}

static bool is_cancelled_in(void *(*body)(void *))
{
    pthread_t thread;
    void *result = NULL;
    CHECK(!pthread_create(&thread, NULL, cancel_self_before, &body));
    return !pthread_join(thread, &result) && result == PTHREAD_CANCELED;
}

/* The first write is the retry that is refused, and the rest find the connection broken. */
static void cancel_when_refused(void)
{
    shared = channel_on(connected());
    CHECK(channel_ask(shared, "/orders") == 503);
    CHECK(is_cancelled_in(write_retry));
    CHECK(is_cancelled_in(write_retry));
    CHECK(is_cancelled_in(read_reply));
    CHECK(!channel_get(shared, "/orders") && errno == ECONNRESET);
}

int main(int argc, char **argv)
{
    static const struct hazard hazards[] = {
        {"descriptor-is-reused", descriptor_is_reused},
        {"descriptor-becomes-pipe", descriptor_becomes_pipe},
        {"reader-meets-held-writer", reader_meets_held_writer},
        {"reply-passes-held-writer", reply_passes_held_writer},
        {"storm-follows-passed-reply", storm_follows_passed_reply},
        {"cancel-when-refused", cancel_when_refused},
        {NULL, NULL},
    };
    return run_case(hazards, argc, argv);
}
