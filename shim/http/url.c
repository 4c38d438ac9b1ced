/* Splits a URL just enough to name its destination. libcurl's own parser is not there in every
 * host, and costs more than the whole of a healthy request's allowance. */
#include "http.h"

static size_t index_of_any(struct slice text, size_t from, const char *stops)
{
    for (; from < text.length; from++)
        for (const char *stop = stops; *stop; stop++)
            if (text.bytes[from] == *stop)
                return from;
    return text.length;
}

bool authority_parse(struct slice authority, struct slice *host, uint16_t *port)
{
    size_t start = authority.length;
    while (start && authority.bytes[start - 1] != '@')
        start--;
    bool bracketed = start < authority.length && authority.bytes[start] == '[';
    start += bracketed;
    size_t end = index_of_any(authority, start, bracketed ? "]" : ":");
    *host = (struct slice){authority.bytes + start, end - start};
    end += bracketed;
    if (!host->length || end > authority.length ||
        (end < authority.length && authority.bytes[end] != ':'))
        return false;

    uint32_t number = 0;
    for (size_t i = end + 1; i < authority.length; i++) {
        number = number * 10 + (uint32_t)(authority.bytes[i] - '0');
        if (!is_digit(authority.bytes[i]) || number > UINT16_MAX)
            return false;
        *port = (uint16_t)number;
    }
    return true;
}

bool url_parse(struct slice text, struct url *url)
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
    size_t colon = index_of_any(text, 0, ":/?#");
    bool has_scheme =
        colon + 1 < text.length && text.bytes[colon] == ':' && text.bytes[colon + 1] == '/';
    struct slice scheme =
        has_scheme ? (struct slice){text.bytes, colon} : (struct slice){"http", 4};
    *url = (struct url){0};
    if (slice_is(scheme, "file"))
        return false;
    for (size_t i = 0; i < COUNT_OF(schemes) && !url->port; i++) {
        if (slice_is(scheme, schemes[i].name)) {
            url->port = schemes[i].port;
            url->is_http = schemes[i].is_http;
        }
    }

    size_t start = has_scheme ? colon + 1 : 0;
    while (has_scheme && start < text.length && text.bytes[start] == '/')
        start++;
    url->origin_length = index_of_any(text, start, "/?#");
    struct slice authority = {text.bytes + start, url->origin_length - start};
    return authority_parse(authority, &url->host, &url->port);
}
