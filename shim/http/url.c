/* Splits a URL just enough to name its destination. libcurl's own parser is not there in every
 * host, and costs more than the whole of a healthy request's allowance. */
#include "http.h"

bool authority_parse(struct span authority, struct span *host, uint16_t *port)
{
    struct span rest = {authority.end, authority.end};
    while (rest.start > authority.start && rest.start[-1] != '@')
        rest.start--;
    bool bracketed = span_skip(&rest, "[");
    *host = (struct span){rest.start, bracketed ? span_find(rest, "]") : span_find(rest, ":")};
    rest.start = host->end;
    if (span_is_empty(*host) || (bracketed && !span_skip(&rest, "]")))
        return false;
    if (span_is_empty(rest) || span_is(rest, ":"))
        return true;

    uint64_t number;
    if (!span_skip(&rest, ":") || !span_take_number(&rest, &number) || !span_is_empty(rest) ||
        number > UINT16_MAX)
        return false;
    *port = (uint16_t)number;
    return true;
}

bool url_parse(struct span text, struct url *url)
{
    static const struct {
        char name[7];
        bool is_http;
        uint16_t port;
    } schemes[] = {
        {"http", true, 80},    {"https", true, 443},  {"ws", true, 80},     {"wss", true, 443},
        {"ftp", false, 21},    {"ftps", false, 990},  {"sftp", false, 22},  {"scp", false, 22},
        {"smtp", false, 25},   {"smtps", false, 465}, {"imap", false, 143}, {"imaps", false, 993},
        {"pop3", false, 110},  {"pop3s", false, 995}, {"ldap", false, 389}, {"ldaps", false, 636},
        {"mqtt", false, 1883}, {"rtsp", false, 554},  {"smb", false, 445},  {"telnet", false, 23},
    };
    struct span rest = {span_find(text, ":/?#"), text.end};
    bool has_scheme = span_starts_with(rest, ":/");
    struct span scheme = has_scheme ? (struct span){text.start, rest.start} : span_of("http");
    *url = (struct url){0};
    if (span_is(scheme, "file"))
        return false;
    for (size_t i = 0; i < COUNT_OF(schemes) && !url->port; i++) {
        if (span_is(scheme, schemes[i].name)) {
            url->port = schemes[i].port;
            url->is_http = schemes[i].is_http;
        }
    }

    rest.start = has_scheme ? rest.start + 1 : text.start;
    while (has_scheme && span_skip(&rest, "/"))
        continue;
    rest.end = span_find(rest, "/?#");
    url->origin_length = (size_t)(rest.end - text.start);
    return authority_parse(rest, &url->host, &url->port);
}
