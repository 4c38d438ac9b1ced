#include "traffic.h"

#include <math.h>
#include <stdlib.h>

enum { FLIGHTS_MAX = 1 << 16, HANDSHAKE_SHARE = 4, FINE = 1 << 20 };

/* What the hooks make a back-to-back refusal take. */
#define REFUSAL_NS (10 * MS_NS)

/* A caller of a closed loop, or one request of an open one. */
struct flight {
    enum { DUE, CONNECTING, AWAITING } phase;
    bool fails;
    uint64_t seed;
    uint64_t success_seed; /* apart, so that how long successes take does not hang on failures */
    uint64_t ends_ns;
    struct attempt attempt;
};

struct event {
    uint64_t time_ns;
    struct flight *flight;
};

static struct {
    const struct traffic *traffic;
    bool bare;
    bool failing; /* the last outcome was a failure */
    uint64_t trouble_ns, recovery_ns, end_ns;
    struct played played;
    size_t event_count, used_count, spare_count;
} play;

static struct event events[FLIGHTS_MAX]; /* a heap, earliest first */
static struct flight flights[FLIGHTS_MAX];
static struct flight *spares[FLIGHTS_MAX];

static void schedule(struct flight *flight, uint64_t time_ns)
{
    size_t at = play.event_count++;
    for (; at && events[(at - 1) / 2].time_ns > time_ns; at = (at - 1) / 2)
        events[at] = events[(at - 1) / 2];
    events[at] = (struct event){time_ns, flight};
}

static struct event next_event(void)
{
    struct event first = events[0];
    struct event last = events[--play.event_count];
    size_t at = 0;
    for (size_t child = 1; child < play.event_count; at = child, child = 2 * at + 1) {
        child += child + 1 < play.event_count && events[child + 1].time_ns < events[child].time_ns;
        if (events[child].time_ns >= last.time_ns)
            break;
        events[at] = events[child];
    }
    events[at] = last;
    return first;
}

static uint64_t about(uint64_t *seed, uint64_t mean_ns)
{
    return mean_ns / 2 + sim_random(seed, mean_ns + 1);
}

static void launch(uint64_t seed, uint64_t time_ns)
{
    if (!play.spare_count && play.used_count == FLIGHTS_MAX)
        abort();
    struct flight *flight =
        play.spare_count ? spares[--play.spare_count] : &flights[play.used_count++];
    flight->phase = DUE;
    flight->seed = seed;
    flight->success_seed = ~seed;
    schedule(flight, time_ns);
}

static void land(struct flight *flight, uint64_t delay_ns)
{
    flight->phase = DUE;
    if (play.traffic->callers && sim.now_ns < play.end_ns)
        schedule(flight, sim.now_ns + delay_ns);
    else
        spares[play.spare_count++] = flight;
}

static bool server_fails(uint64_t *seed)
{
    const struct traffic *traffic = play.traffic;
    bool unlucky = sim_random(seed, 100) < traffic->failure_percent;
    if (sim.now_ns < play.trouble_ns || sim.now_ns >= play.recovery_ns)
        return false;
    if (!traffic->blip_ns)
        return unlucky;
    uint64_t period_ns = traffic->blip_ns * 100 / traffic->failure_percent;
    return (sim.now_ns - play.trouble_ns) % period_ns < traffic->blip_ns;
}

static void depart(struct flight *flight)
{
    const struct traffic *traffic = play.traffic;
    uint64_t seed = flight->seed;
    struct ask ask = {.kind =
                          traffic->style >= STYLE_REFUSED_CONNECTS ? KIND_CONNECT : KIND_REQUEST,
                      .url = sim_random(&seed, max_u64(1, traffic->urls))};
    ask.facts.same_handle = sim_random(&seed, 2) && traffic->style == STYLE_MIXED_HANDLES;
    if (!play.bare)
        sim_open(&flight->attempt, ask);
    const struct verdict *verdict = &flight->attempt.verdict;
    if (!play.bare && verdict->decision == DECISION_REFUSED) {
        play.played.refusals++;
        play.played.last_refusal_ns = excess(sim.now_ns, play.recovery_ns);
        land(flight, max_u64(REFUSAL_NS, traffic->gap_ns));
        return;
    }
    if (play.failing && sim.now_ns < play.recovery_ns) {
        play.played.sent_in_trouble++;
        play.played.probes += verdict->depth && verdict->payer == PAYER_PROBE;
    }
    flight->fails = server_fails(&seed);
    uint64_t takes_ns = flight->fails ? about(&seed, traffic->failure_ns)
                                      : about(&flight->success_seed, traffic->success_ns);
    uint64_t handshake_ns = min_u64(traffic->success_ns, traffic->failure_ns) / HANDSHAKE_SHARE;
    flight->seed = seed;
    flight->ends_ns = sim.now_ns + takes_ns;
    flight->phase = traffic->style == STYLE_RESET_CONNECTS ? CONNECTING : AWAITING;
    schedule(flight, flight->phase == CONNECTING ? sim.now_ns + handshake_ns : flight->ends_ns);
}

static void shake_hands(struct flight *flight)
{
    if (!play.bare)
        core_settle(&sim.main.core, &flight->attempt, &ENDS(OUTCOME_SUCCESS, .provisional = true),
                    sim.now_ns);
    flight->phase = AWAITING;
    schedule(flight, flight->ends_ns);
}

static void report_outcome(struct flight *flight)
{
    struct core *core = &sim.main.core;
    if (play.traffic->style != STYLE_RESET_CONNECTS)
        core_settle(core, &flight->attempt, flight->fails ? &FAILURE : &SUCCESS, sim.now_ns);
    else if (flight->fails)
        core_take_back(core, &flight->attempt, &FAILURE, sim.now_ns);
    else
        core_confirm(core, &flight->attempt, sim.now_ns);
}

static void arrive(struct flight *flight)
{
    if (!play.bare)
        report_outcome(flight);
    play.failing = flight->fails;
    if (!flight->fails) {
        play.played.successes++;
        if (sim.now_ns < play.recovery_ns)
            play.played.sent_in_trouble = play.played.probes = 0;
    }
    land(flight, about(&flight->seed, play.traffic->gap_ns));
}

static struct played run(const struct traffic *traffic, bool bare)
{
    static void (*const steps[])(struct flight *) = {
        [DUE] = depart, [CONNECTING] = shake_hands, [AWAITING] = arrive};
    play = (__typeof__(play)){
        .traffic = traffic, .bare = bare, .trouble_ns = sim.now_ns + traffic->calm_ns};
    play.recovery_ns = play.trouble_ns + traffic->trouble_ns;
    play.end_ns = play.recovery_ns + traffic->after_ns;
    uint64_t seed = traffic->seed;
    for (unsigned caller = 0; caller < traffic->callers; caller++)
        launch(sim_random(&seed, NEVER) + 1, sim.now_ns + caller);

    uint64_t arrival_ns = traffic->callers ? NEVER : sim.now_ns;
    while (play.event_count || arrival_ns < play.end_ns) {
        if (arrival_ns < play.end_ns && (!play.event_count || arrival_ns < events[0].time_ns)) {
            launch(sim_random(&seed, NEVER) + 1, arrival_ns);
            double chance = (double)(1 + sim_random(&seed, FINE)) / FINE;
            arrival_ns += (uint64_t)(-log(chance) * (double)traffic->gap_ns);
        }
        struct event event = next_event();
        sim.now_ns = event.time_ns;
        steps[event.flight->phase](event.flight);
    }
    return play.played;
}

struct played traffic_play(const struct traffic *traffic)
{
    return run(traffic, false);
}

uint64_t traffic_bare(const struct traffic *traffic)
{
    return run(traffic, true).successes;
}

double traffic_kept(const struct traffic *traffic)
{
    sim_start("mode = enforce");
    struct played capped = run(traffic, false);
    return capped.refusals ? (double)capped.successes / (double)traffic_bare(traffic) : 1;
}
