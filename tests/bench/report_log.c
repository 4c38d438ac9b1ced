/* Writes a seeded, made-up log of a given size: runs that crawl many distinct URLs, of which some
 * fail once, some recover, and some storm through three layers. Its true totals go to standard
 * error, as JSON.
 *
 * usage: report_log MEGABYTES */
#include "base.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { HOSTS = 40, FAILURES_PER_SUMMARY = 50, SUMMARIES_PER_RUN = 200, HEALTHY_PER_SUMMARY = 900 };

struct totals {
    uint64_t calls, first_attempt_successes, retries_sent, retry_successes, retries_refused;
};

static uint64_t now_us = UINT64_C(1798761600000000);
static uint64_t run, step, written;
static unsigned host;
static struct totals all, tally;

static uint64_t next_random(void)
{
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static void begin_record(const char *event)
{
    char second[24];
    struct tm parts;
    strftime(second, sizeof second, "%FT%T",
             gmtime_r(&(time_t){(time_t)(now_us / 1000000)}, &parts));
    written +=
        printf("{\"v\":1,\"time\":\"%s.%06" PRIu64 "Z\",\"run\":\"%016" PRIx64
               "\",\"event\":\"%s\",\"process.pid\":4127,\"process.executable.name\":\"crawler\"",
               second, now_us % 1000000, run, event);
}

static void add_destination(void)
{
    written += printf(",\"server.address\":\"shard-%u.example.com\",\"server.port\":443", host);
}

/* The retries by layer after `depth` of them, in a stack of 3 x 3 x 3. */
static void add_layers(unsigned depth)
{
    const char *layer = depth % 3 ? "client" : depth % 9 ? "app" : "job";
    written += printf(",\"layer\":\"%s\",\"layers\":{\"client\":%u", layer, depth - depth / 3);
    if (depth >= 3)
        written += printf(",\"app\":%u", depth / 3 - depth / 9);
    if (depth >= 9)
        written += printf(",\"job\":[{\"program\":\"sh\",\"retries\":%u}]", depth / 9);
    written += printf("}%s", depth % 9 ? "" : ",\"job_layer\":0");
}

static void write_attempt(uint64_t call, unsigned depth, bool good)
{
    bool sent = depth <= 3 || depth == 6 || depth % 9 == 0;
    now_us += 3000 + next_random() % (depth ? 200000 : 20000);
    begin_record("attempt");
    written += printf(",\"call\":\"%016" PRIx64 "\",\"series\":\"%08" PRIx32
                      "\",\"depth\":%u,\"step\":%" PRIu64,
                      call, (uint32_t)call | 1, depth, step);
    if (depth)
        add_layers(depth);
    if (sent)
        written += printf(",\"decision\":\"sent\"%s,\"outcome\":\"%s\",\"duration_ms\":2.%03u",
                          depth ? ",\"paid_by\":\"earned\"" : "", good ? "success" : "transient",
                          (unsigned)(call % 1000));
    else
        written += printf(",\"decision\":\"refused\",\"reason\":\"inner_layer\"");
    written += printf(",\"tokens\":41.5");
    add_destination();
    written += printf(",\"http.request.method\":\"GET\",\"url.path\":\"/items/%" PRIu64 "\"",
                      call % 100000000);
    if (sent)
        written += printf(",\"http.response.status_code\":%s",
                          good ? "200" : "503,\"error.type\":\"503\"");
    written += printf("}\n");
    ++*(!depth ? &tally.calls : sent ? &tally.retries_sent : &tally.retries_refused);
    tally.retry_successes += good;
}

static void write_failed_call(void)
{
    uint64_t call = next_random();
    unsigned percent = (unsigned)(next_random() % 100);
    unsigned attempts = percent < 80 ? 1 : percent < 99 ? 2 + percent % 2 : 27;
    step += 1 + HEALTHY_PER_SUMMARY / FAILURES_PER_SUMMARY;
    for (unsigned depth = 0; depth < attempts; depth++)
        write_attempt(call, depth, depth && attempts <= 3 && depth + 1 == attempts);
}

static void write_stretch(void)
{
    uint64_t began_us = now_us;
    host = (unsigned)(next_random() % HOSTS);
    tally = (struct totals){HEALTHY_PER_SUMMARY, HEALTHY_PER_SUMMARY, 0, 0, 0};
    for (int failure = 0; failure < FAILURES_PER_SUMMARY; failure++)
        write_failed_call();
    begin_record("summary");
    add_destination();
    written += printf(",\"kind\":\"request\",\"span_ms\":%" PRIu64 ",\"calls\":%" PRIu64
                      ",\"first_attempt_successes\":%" PRIu64 ",\"retries_sent\":%" PRIu64
                      ",\"retry_successes\":%" PRIu64 ",\"retries_refused\":%" PRIu64 "}\n",
                      (now_us - began_us) / 1000, tally.calls, tally.first_attempt_successes,
                      tally.retries_sent, tally.retry_successes, tally.retries_refused);
    all.calls += tally.calls;
    all.first_attempt_successes += tally.first_attempt_successes;
    all.retries_sent += tally.retries_sent;
    all.retry_successes += tally.retry_successes;
    all.retries_refused += tally.retries_refused;
}

int main(int count, char **arguments)
{
    uint64_t wanted = count == 2 ? strtoull(arguments[1], NULL, 10) * 1000000 : 0;
    if (!wanted) {
        fputs("usage: report_log MEGABYTES\n", stderr);
        return 2;
    }
    while (written < wanted) {
        uint64_t began_us = now_us;
        run = next_random();
        step = 0;
        for (int stretch = 0; stretch < SUMMARIES_PER_RUN && written < wanted; stretch++)
            write_stretch();
        begin_record("exit");
        written +=
            printf(",\"status\":0,\"duration_ms\":%" PRIu64 "}\n", (now_us - began_us) / 1000);
    }
    fprintf(stderr,
            "{\"calls\":%" PRIu64 ",\"first_attempt_successes\":%" PRIu64 ",\"given_up\":%" PRIu64
            ",\"retries_sent\":%" PRIu64 ",\"retries_refused\":%" PRIu64 "}\n",
            all.calls, all.first_attempt_successes,
            all.calls - all.first_attempt_successes - all.retry_successes, all.retries_sent,
            all.retries_refused);
    return fflush(stdout) != 0;
}
