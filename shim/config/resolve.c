/* Works out the values that nobody gave, once all that were given are in. */
#include "loader.h"

#include <string.h>

#define PRESET_BITS \
    (KEY_BIT(KEY_MAX_ATTEMPTS) | KEY_BIT(KEY_PERMANENT) | KEY_BIT(KEY_UNSAFE_WRITES) | \
     KEY_BIT(KEY_BACKOFF))

static const struct policy strict_preset = {.max_attempts = 3,
                                            .permanent = TREAT_REFUSE,
                                            .unsafe_writes = TREAT_REFUSE,
                                            .backoff = {100 * MS_NS, 10 * SECOND_NS}};

static void copy_keys(struct policy *to, const struct policy *from, key_set keys)
{
    for (; keys; keys &= keys - 1) {
        const struct key_row *row = &key_rows[__builtin_ctz(keys)];
        if (row->scope == SCOPE_POLICY)
            memcpy((char *)to + row->offset, (const char *)from + row->offset, row->size);
    }
}

static void note(struct origins *origins, key_set keys, enum source source)
{
    for (; origins && keys; keys &= keys - 1)
        origins->keys[__builtin_ctz(keys)] = (struct origin){.source = source};
}

static void derive(struct policy *policy, key_set given, struct origins *origins)
{
    if ((given & TERMS_BITS) == KEY_BIT(KEY_RETRIES_PER_MINUTE)) {
        policy->burst = policy->retries_per_minute;
        note(origins, KEY_BIT(KEY_BURST), SOURCE_RATE);
    }
    if (given & STRICT_BIT) {
        copy_keys(policy, &strict_preset, PRESET_BITS & ~given);
        note(origins, PRESET_BITS & ~given, SOURCE_STRICT);
    }
    if (origins)
        origins->strict = given & STRICT_BIT;
}

/* `lenient` is the general policy without the preset, which a section may turn down. */
static void resolve_section(struct loader *loader, size_t index, const struct policy *lenient)
{
    struct section *section = &loader->settings->sections[index];
    struct origins *origins = loader->provenance ? &loader->provenance->sections[index] : NULL;
    const struct policy *general = &loader->settings->general;
    key_set given = loader->sections[index];
    key_set own = given & ~STRICT_BIT;

    struct policy policy = *general;
    note(origins, (STRICT_BIT - 1) & ~own, SOURCE_GENERAL);
    if (given & KEY_BIT(KEY_STRICT)) {
        copy_keys(&policy, lenient, PRESET_BITS);
        note(origins, PRESET_BITS & ~own & ~loader->general, SOURCE_DEFAULT);
    }
    copy_keys(&policy, &section->policy, own);
    derive(&policy, given, origins);

    bool capped = loader->mode_caps || loader->problem_count || general->mode == MODE_OFF;
    if (capped && policy.mode > general->mode) {
        policy.mode = general->mode;
        note(origins, KEY_BIT(KEY_MODE), SOURCE_GENERAL);
    }
    section->policy = policy;
    section->own_budget = given & TERMS_BITS;
}

void loader_resolve(struct loader *loader)
{
    struct settings *settings = loader->settings;
    if (loader->problem_count) {
        settings->budget[0] = '\0';
        if (settings->general.mode > MODE_OBSERVE)
            settings->general.mode = MODE_OBSERVE;
    }
    struct policy lenient = settings->general;
    derive(&settings->general, loader->general,
           loader->provenance ? &loader->provenance->general : NULL);
    settings->terms_given = loader->general & TERMS_BITS;
    for (size_t i = 0; i < settings->section_count; i++)
        resolve_section(loader, i, &lenient);
}
