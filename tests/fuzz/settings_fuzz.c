/* Any bytes as the settings file, as a variable's value and as a host name. */
#include "config.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static struct settings settings;

static void check_outcome(bool valid, const struct text *problem)
{
    assert(valid == (problem->length == 0));
    assert(valid || (settings.general.mode != MODE_ENFORCE && !settings.budget[0]));
    for (size_t i = 0; i < problem->length; i++)
        assert(problem->bytes[i] >= ' ' && problem->bytes[i] <= '~');
    assert(settings.section_count <= SECTIONS_MAX);
    for (size_t i = 0; i <= settings.section_count; i++) {
        const struct policy *policy = i ? &settings.sections[i - 1].policy : &settings.general;
        assert(valid || policy->mode != MODE_ENFORCE);
        assert(policy->retries_per_minute <= RATE_MAX && policy->burst <= RATE_MAX);
        assert(policy->backoff.base_ns <= policy->backoff.cap_ns);
    }
}

static void load(char *variable, char *other)
{
    char buffer[1400];
    struct text problem = text_in(buffer, sizeof buffer);
    memset(&settings, 0, sizeof settings);
    check_outcome(config_load(&settings, (char *[]){variable, other, NULL}, &problem), &problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    int file = memfd_create("settings", 0);
    ssize_t written = write(file, bytes, size);
    assert(written == (ssize_t)size);
    char variable[64];
    snprintf(variable, sizeof variable, CONFIG_VARIABLE "=/proc/self/fd/%d", file);
    load(variable, NULL);
    close(file);
    settings_section(&settings, (const char *)bytes, size, 443);

    char other[2048];
    struct text text = text_in(other, sizeof other);
    config_add_name(&text, (enum key)(size % KEY_COUNT), SOURCE_VARIABLE);
    text_add_char(&text, '=');
    for (size_t i = 0; i < size; i++)
        text_add_char(&text, (char)bytes[i]);
    load(CONFIG_VARIABLE "=/dev/null", other);
    return 0;
}
