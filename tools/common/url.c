#include "url.h"

#include "http.h"

#include <string.h>

const char *url_place_of(const char *url, struct url_place *place)
{
    struct url parsed;
    bool valid = url_parse(span_of(url), &parsed);
    const char *after_host = parsed.host.start ? parsed.host.start + span_length(parsed.host) : "";
    const char *colon = after_host + (*after_host == ']');
    if (!span_length(parsed.host) || (!valid && *colon != ':'))
        return "has no host (an IPv6 address goes in brackets)";
    if (!valid || (*colon == ':' && !parsed.port))
        return "has a port that is not from 1 to 65535";
    *place = (struct url_place){parsed.host.start, span_length(parsed.host), parsed.port};
    return parsed.port ? NULL : "needs a port, because its scheme has no usual one";
}
