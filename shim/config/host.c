/* A section's host: how it is written, and what it matches. */
#include "keys.h"

static const char *parse_port(struct span text, uint16_t *port)
{
    uint64_t number = 0;
    if (!span_is(text, "*") &&
        (!span_take_number(&text, &number) || !span_is_empty(text) || !number || number > 65535))
        return "has a port that is not from 1 to 65535";
    *port = (uint16_t)number;
    return NULL;
}

/* Of a bare IPv6 address: "::1:5432" may, "::1" cannot. */
static bool may_end_in_a_port(struct span address)
{
    const char *digits = address.end;
    while (is_digit(digits[-1]))
        digits--;
    return digits < address.end && digits[-1] == ':' && digits[-2] != ':';
}

const char *host_store(struct section *section, struct span value)
{
    if (span_find(value, "/") != value.end)
        return "has a scheme, a path or a netmask";
    if (span_find(value, ", \t") != value.end)
        return "names more than one host (give each a section)";

    struct span glob = value;
    struct span rest = {span_find(value, ":"), value.end};
    if (span_skip(&glob, "[")) {
        glob.end = span_find(glob, "]");
        if (glob.end == value.end)
            return "lacks its closing bracket";
        rest.start = glob.end + 1;
    } else if (rest.start < rest.end &&
               span_find((struct span){rest.start + 1, rest.end}, ":") < rest.end) {
        if (may_end_in_a_port(value))
            return "could be an IPv6 address with or without a port (put the address in brackets)";
        rest.start = rest.end;
    } else {
        glob.end = rest.start;
    }

    uint16_t port = 0;
    const char *fault = span_skip(&rest, ":") ? parse_port(rest, &port)
                        : span_is_empty(rest) ? NULL
                                              : "";
    if (fault)
        return fault;
    if (!span_is_empty(glob) && glob.end[-1] == '.')
        glob.end--;
    if (span_is_empty(glob) || !span_is_made_of(glob, "*?.-_:"))
        return "";
    if (span_length(glob) >= HOST_SIZE)
        return "is too long";

    char *to = section->host;
    for (const char *at = glob.start; at < glob.end; at++)
        *to++ = lower_case(*at);
    *to = '\0';
    section->port = port;
    return NULL;
}

/* Only the last '*' is ever gone back to, so no glob takes more than its length times the host's.
 */
static bool glob_matches(const char *glob, const char *host, const char *end)
{
    const char *after_star = NULL;
    const char *star_took_to = NULL;
    while (host < end) {
        if (*glob == '*') {
            after_star = ++glob;
            star_took_to = host;
        } else if (*glob && (*glob == '?' || *glob == lower_case(*host))) {
            glob++;
            host++;
        } else if (after_star) {
            glob = after_star;
            host = ++star_took_to;
        } else {
            return false;
        }
    }
    while (*glob == '*')
        glob++;
    return !*glob;
}

const struct section *settings_section(const struct settings *settings, const char *host,
                                       size_t host_length, uint16_t port)
{
    if (host_length && host[host_length - 1] == '.')
        host_length--;
    for (size_t i = 0; i < settings->section_count; i++) {
        const struct section *section = &settings->sections[i];
        if ((!section->port || section->port == port) &&
            glob_matches(section->host, host, host + host_length))
            return section;
    }
    return NULL;
}
