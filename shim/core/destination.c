/* Destinations: their keys, their policies and their entries. */
#include "parts.h"

void place_store(struct shared_place *shared, const struct place *place)
{
    union {
        struct place place;
        uint64_t words[COUNT_OF(shared->words)];
    } copy = {.words = {0}};
    copy.place = *place;
    shared_copy(shared, &copy, sizeof copy);
}

void place_load(struct place *place, const struct shared_place *shared)
{
    union {
        struct place place;
        uint64_t words[COUNT_OF(shared->words)];
    } copy;
    shared_copy(&copy, shared, sizeof copy);
    *place = copy.place;
    place->host[HOST_SIZE - 1] = '\0';
    place->kind %= KIND_COUNT;
}

/* Matching globs takes time in proportion to the sections, so the answer is kept. */
static const struct section *section_for(struct core *core, uint64_t key, const char *host,
                                         size_t host_length, uint16_t port)
{
    enum { INDEXES = 1024 };
    _Static_assert((int)SECTIONS_MAX < (int)INDEXES, "the index shares a word with the key");
    const struct settings *settings = core->settings;
    _Atomic uint64_t *cached = &core->section_cache[key % COUNT_OF(core->section_cache)];
    uint64_t word = LOAD(*cached);
    if (word / INDEXES != key / INDEXES) {
        const struct section *section = settings_section(settings, host, host_length, port);
        word = key / INDEXES * INDEXES + (section ? 1 + (size_t)(section - settings->sections) : 0);
        STORE(*cached, word);
    }
    return word % INDEXES ? &settings->sections[word % INDEXES - 1] : NULL;
}

void core_aim(struct core *core, struct attempt *attempt, enum kind kind, const char *host,
              size_t host_length, uint16_t port)
{
    struct place *place = &attempt->subject.place;
    size_t kept = min_u64(host_length, HOST_SIZE - 1);
    for (size_t i = 0; i < kept; i++)
        place->host[i] = lower_case(host[i]);
    place->host[kept] = '\0';
    place->port = port;
    place->kind = (uint8_t)kind;

    uint64_t name =
        kept == host_length ? hash_bytes(place->host, kept) : hash_bytes(host, host_length);
    uint64_t key = hash_pair(core->budget->salt + (uint64_t)port * KIND_COUNT + kind, name);
    attempt->call = 0;
    attempt->destination_key = key;
    attempt->destination = table_set(DESTINATIONS_MAX, TABLE_WAYS, key);
    attempt->section =
        core->settings->section_count ? section_for(core, key, host, host_length, port) : NULL;
    attempt->policy = attempt->section ? &attempt->section->policy : &core->settings->general;
}

static void retire_destination(void *entry, void *context)
{
    struct destination *destination = entry;
    struct budget *budget = context;
    ADD(budget->counters[COUNTER_FIRST_ATTEMPTS],
        LOAD(destination->counters[COUNTER_FIRST_ATTEMPTS]));
    shared_clear(destination, sizeof *destination);
}

APART struct destination *destination_claim(struct core *core, struct attempt *attempt,
                                            uint64_t now_ns)
{
    struct budget *budget = core->budget;
    struct table table = TABLE(budget->destination_keys, budget->destinations);
    table.retire = retire_destination;
    table.context = budget;
    struct destination *destination = table_claim(table, attempt->destination_key, now_ns);
    if (!LOAD(destination->place.words[0]))
        place_store(&destination->place, &attempt->subject.place);
    attempt->destination = (size_t)(destination - budget->destinations);
    return destination;
}

void count_attempt(struct core *core, struct destination *destination, enum counter counter)
{
    ADD(destination->counters[counter], 1);
    ADD(core->budget->counters[counter], 1);
    ADD(core->run->counters[counter], 1);
}
