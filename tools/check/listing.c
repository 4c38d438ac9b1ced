#include "listing.h"

#include "../cli/keys.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

enum { ORIGIN_COLUMN = 40 };

static void print_origin(const struct listing *listing, enum key key, struct origin origin)
{
    static const char *const phrases[] = {[SOURCE_DEFAULT] = "default",
                                          [SOURCE_RATE] = "follows retries_per_minute",
                                          [SOURCE_STRICT] = "preset by strict"};
    if (origin.source == SOURCE_FILE)
        printf("%s:%u\n", printable(listing->provenance.path).text, origin.line);
    else
        puts(origin.source > SOURCE_FILE ? key_spelling(key, origin.source).text
                                         : phrases[origin.source]);
}

static void print_key(const struct listing *listing, enum key key, const struct policy *policy,
                      const struct origins *origins)
{
    if (origins->keys[key].source == SOURCE_GENERAL && key == KEY_STRICT)
        origins = &listing->provenance.general;
    char bytes[FILE_PATH_SIZE];
    struct text value = text_in(bytes, sizeof bytes);
    if (key == KEY_STRICT)
        text_add(&value, origins->strict ? "true" : "false");
    else
        config_add_value(&value, key, listing->settings, policy);
    const char *quote = !strpbrk(value.bytes, ";#") ? "" : strchr(value.bytes, '"') ? "'" : "\"";
    int column =
        printf("%s = %s%s%s", config_key_name(key), quote, printable(value.bytes).text, quote);
    printf("%*s ; ", column < ORIGIN_COLUMN ? ORIGIN_COLUMN - column : 0, "");

    if (origins->keys[key].source == SOURCE_GENERAL)
        origins = &listing->provenance.general;
    print_origin(listing, key, origins->keys[key]);
}

static void print_general(const struct listing *listing)
{
    puts("\n[retrycap]");
    for (enum key key = 0; key < KEY_COUNT; key++)
        print_key(listing, key, &listing->settings->general, &listing->provenance.general);
}

static void warn_if_unusual_ipv6(const char *host)
{
    struct in6_addr address;
    char usual[INET6_ADDRSTRLEN];
    if (inet_pton(AF_INET6, host, &address) == 1 &&
        inet_ntop(AF_INET6, &address, usual, sizeof usual) && strcmp(host, usual) != 0)
        printf("; warning: hosts are matched as text, and this one is usually written %s\n", usual);
}

enum extent { OWN_KEYS, ALL_KEYS };

static void print_section(const struct listing *listing, const struct section *section,
                          enum extent extent)
{
    const struct settings *settings = listing->settings;
    const struct origins *origins = &listing->provenance.sections[section - settings->sections];
    bool ipv6 = strchr(section->host, ':');
    printf("\n[destination %s]\n", printable(section->name).text);
    printf("host = %s%s%s", ipv6 ? "[" : "", section->host, ipv6 ? "]" : "");
    if (section->port)
        printf(":%u", section->port);
    putchar('\n');

    /* A glob that matches this one's own text, stars and all, matches all that this one does. */
    const struct section *first =
        settings_section(settings, section->host, strlen(section->host), section->port);
    if (first && first != section && !strchr(first->host, '?'))
        printf("; warning: never used, because [destination %s] comes first and matches all that "
               "it does\n",
               printable(first->name).text);
    warn_if_unusual_ipv6(section->host);
    if (section->own_budget)
        puts("; It has a budget of its own, and draws on the general one too.");

    for (enum key key = 0; key < KEY_COUNT; key++) {
        bool own = origins->keys[key].source != SOURCE_GENERAL;
        /* Shown even where a flag or variable has overruled it. */
        own |= key == KEY_MODE && listing->provenance.general.keys[key].source > SOURCE_FILE;
        if (!config_key_is_general(key) && (own || extent == ALL_KEYS))
            print_key(listing, key, &section->policy, origins);
    }
}

static void print_place(const struct listing *listing, const struct url_place *place)
{
    const struct section *section =
        settings_section(listing->settings, place->host, place->host_length, place->port);
    struct phrase phrase;
    struct text name = text_of(&phrase);
    text_add_destination(&name, place->host, place->host_length, place->port);
    if (section) {
        printf("; %s gets [destination %s].\n", name.bytes, printable(section->name).text);
        print_section(listing, section, ALL_KEYS);
    } else {
        printf("; %s matches no destination, so it gets [retrycap].\n", name.bytes);
        print_general(listing);
    }
}

void listing_print(const struct listing *listing, const struct url_place *place)
{
    if (listing->provenance.path)
        printf("; The settings are valid. The file is %s.\n",
               printable(listing->provenance.path).text);
    else
        puts("; The settings are valid. There is no file.");
    if (place) {
        print_place(listing, place);
    } else {
        print_general(listing);
        for (size_t i = 0; i < listing->settings->section_count; i++)
            print_section(listing, &listing->settings->sections[i], OWN_KEYS);
    }
}
