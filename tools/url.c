#include "url.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static unsigned long usual_port(const char *url)
{
    static const struct {
        const char *start;
        uint16_t port;
    } schemes[] = {{"http://", 80}, {"https://", 443}, {"ws://", 80},
                   {"wss://", 443}, {"ftp://", 21},    {"ftps://", 990}};
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (strncasecmp(url, schemes[i].start, strlen(schemes[i].start)) == 0)
            return schemes[i].port;
    return 0;
}

const char *url_parse(const char *url, struct url_place *place)
{
    const char *after_scheme = url + strcspn(url, ":/?#");
    bool has_scheme = strncmp(after_scheme, "://", 3) == 0;
    const char *host = has_scheme ? after_scheme + 3 : url;
    const char *end = host + strcspn(host, "/?#");
    const char *credentials_end = memrchr(host, '@', (size_t)(end - host));
    host = credentials_end ? credentials_end + 1 : host;

    bool bracketed = *host == '[';
    host += bracketed;
    size_t length = strcspn(host, bracketed ? "]/?#" : ":/?#");
    const char *rest = host + length;
    if (!length || (bracketed && *rest++ != ']'))
        return "has no host (an IPv6 address goes in brackets)";

    unsigned long port = usual_port(has_scheme ? url : "http://");
    if (rest < end) {
        char *port_end = NULL;
        port = *rest == ':' && is_digit(rest[1]) ? strtoul(rest + 1, &port_end, 10) : 0;
        if (port_end != end || !port || port > UINT16_MAX)
            return "has a port that is not from 1 to 65535";
    }
    *place = (struct url_place){host, length, (uint16_t)port};
    return port ? NULL : "needs a port, because its scheme has no usual one";
}
