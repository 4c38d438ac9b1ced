#include "address.h"

#include "../common/prefix.h"
#include "../common/url.h"
#include "sys.h"

#include <string.h>
#include <strings.h>
#include <sys/un.h>

enum { USUAL_PORT = 6379, DATABASE_MAX = 1 << 20 };

static const struct scheme {
    const char *start;
    enum transport transport;
} schemes[] = {
    {"redis://", TRANSPORT_TCP},   {"valkey://", TRANSPORT_TCP}, {"rediss://", TRANSPORT_TLS},
    {"valkeys://", TRANSPORT_TLS}, {"unix://", TRANSPORT_UNIX},  {"redis+unix://", TRANSPORT_UNIX},
};

static bool read_database(const char *rest, const char *lead, struct address *address)
{
    if (!*rest)
        return true;
    rest = after_prefix(rest, lead);
    if (!rest)
        return false;
    uint64_t database = scan_number(&rest);
    address->database = (uint32_t)database;
    return !*rest && database <= DATABASE_MAX;
}

static const char *parse_path(const char *path, struct address *address)
{
    size_t length = strcspn(path, "?");
    if (*path != '/')
        return "needs an absolute path, as in unix:///run/redis/redis.sock";
    if (length >= sizeof((struct sockaddr_un){0}.sun_path))
        return "has a path that is too long for a socket (107 bytes at most)";
    memcpy(address->host, path, length);
    return read_database(path + length, "?db=", address)
               ? NULL
               : "may have only ?db=NUMBER after its path";
}

static const char *parse_host(const char *url, const char *host, struct address *address)
{
    struct url_place place = {0};
    const char *flaw = url_place_of(url, &place);
    if (!place.host)
        return flaw;
    if (place.host_length >= sizeof address->host)
        return "has a host name that is too long (255 bytes at most)";
    memcpy(address->host, place.host, place.host_length);
    address->port = place.port ? place.port : USUAL_PORT;
    for (const char *letter = address->host; *letter; letter++)
        if (*letter <= ' ' || *letter > '~' || *letter == ',')
            return "has a character that no host name has";
    return read_database(host + strcspn(host, "/?#"), "/", address)
               ? NULL
               : "may have only /DATABASE, a number, after its host and port";
}

const char *address_parse(const char *url, struct address *address)
{
    for (const struct scheme *scheme = schemes; scheme < schemes + COUNT_OF(schemes); scheme++) {
        if (strncasecmp(url, scheme->start, strlen(scheme->start)) != 0)
            continue;
        const char *rest = url + strlen(scheme->start);
        bool is_path = scheme->transport == TRANSPORT_UNIX;
        *address = (struct address){.transport = scheme->transport};
        if (strchr(rest, '@') && !(is_path && *rest == '/'))
            return "holds a user or password, which ps would show; use REDIS_USERNAME and "
                   "REDIS_PASSWORD, or --credentials FILE";
        return is_path ? parse_path(rest, address) : parse_host(url, rest, address);
    }
    return "must start with redis://, rediss:// or unix://";
}
