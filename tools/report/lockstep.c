#include "lockstep.h"

#include <math.h>

/* Failures this close are together. No shorter pause counts, so a call is in a wave only once. */
#define TOGETHER_NS (90 * MS_NS)
/* The least jitter in common use, a quarter of the pause, deviates by 8%. */
#define DEVIATION_MAX 0.03

enum { WAVE_CALLS_MIN = 4 };

struct pause {
    uint64_t destination;
    uint64_t depth;
    uint64_t began_ns;
    uint64_t length_ns;
    uint16_t port;
    char host[3 * HOST_SIZE + 1];
};

struct wave {
    struct pause first;
    uint64_t calls;
    double sum_ms;
    double sum_of_squares;
};

/* Of one destination. Jittered calls fall in step now and then, so most must do so. */
struct waves {
    uint64_t retries;
    uint64_t retries_in_step;
    struct evidence largest;
};

static size_t pause_size(const struct pause *pause)
{
    return offsetof(struct pause, host) + strlen(pause->host) + 1;
}

void lockstep_add(struct sorter *pauses, uint64_t destination, const struct event *retry,
                  uint64_t pause_ns)
{
    if (pause_ns <= TOGETHER_NS)
        return;
    struct pause pause;
    const char *host = event_text(retry, TEXT_HOST);
    pause.destination = destination;
    pause.depth = retry->attempt.depth;
    pause.began_ns = excess(event_began_ns(retry), retry->attempt.waited_ns + pause_ns);
    /* What retrycap adds breaks the step as well as the program's own jitter would. */
    pause.length_ns = pause_ns + retry->attempt.waited_ns;
    pause.port = retry->port;
    memcpy(pause.host, host, strlen(host) + 1);
    sorter_add(pauses, (struct sort_key){{destination, pause.depth, pause.began_ns}}, &pause,
               pause_size(&pause));
}

static void end_wave(const struct wave *wave, struct waves *waves)
{
    if (wave->calls < WAVE_CALLS_MIN)
        return;
    double mean_ms = wave->sum_ms / (double)wave->calls;
    double variance = wave->sum_of_squares / (double)wave->calls - mean_ms * mean_ms;
    double deviation_ms = sqrt(fmax(variance, 0));
    waves->retries += wave->calls;
    if (deviation_ms > DEVIATION_MAX * mean_ms)
        return;
    waves->retries_in_step += wave->calls;
    if (wave->calls > waves->largest.retries)
        waves->largest = (struct evidence){wave->calls, mean_ms, deviation_ms, {0}};
}

static void end_destination(const struct pause *pause, const struct waves *waves,
                            struct finding *finding)
{
    if (2 * waves->retries_in_step <= waves->retries)
        return;
    struct event example = {.port = pause->port, .size = sizeof example, .text_at[TEXT_HOST] = 1};
    memcpy(example.texts + 1, pause->host, strlen(pause->host));
    finding_add(finding, &waves->largest, &example);
    finding->retries += waves->retries_in_step - waves->largest.retries;
}

void lockstep_find(struct sorter *pauses, struct finding *finding)
{
    struct waves waves = {0};
    for (const struct pause *pause = sorter_first(pauses); pause;) {
        struct wave wave = {0};
        memcpy(&wave.first, pause, pause_size(pause));
        for (; pause && pause->destination == wave.first.destination &&
               pause->depth == wave.first.depth &&
               pause->began_ns - wave.first.began_ns <= TOGETHER_NS;
             pause = sorter_next(pauses)) {
            wave.calls++;
            wave.sum_ms += milliseconds(pause->length_ns);
            wave.sum_of_squares += pow(milliseconds(pause->length_ns), 2);
        }
        end_wave(&wave, &waves);
        if (!pause || pause->destination != wave.first.destination) {
            end_destination(&wave.first, &waves, finding);
            waves = (struct waves){0};
        }
    }
}
