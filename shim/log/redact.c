/* Takes out of a path what may be a secret, as in a webhook's URL. */
#include "parts.h"

enum { TOKEN_LENGTH = 20, WORD_LENGTH = 12 };

static bool is_words(const char *segment, size_t length)
{
    size_t word = 0;
    for (size_t i = 0; i < length; i++) {
        if (segment[i] == '-' || segment[i] == '_' || segment[i] == '.')
            word = 0;
        else if (segment[i] < 'a' || segment[i] > 'z' || ++word > WORD_LENGTH)
            return false;
    }
    return true;
}

/* A path that fills its buffer was cut, and a token's beginning must not pass as a short segment.
 */
static size_t length_to_show(const char *path)
{
    size_t length = 0;
    while (path[length] && path[length] != '?' && path[length] != '#')
        length++;
    if (length >= URL_PATH_SIZE - 1)
        while (length && path[length - 1] != '/')
            length--;
    return length;
}

void redact_path(char redacted[URL_PATH_SIZE], const char *path)
{
    struct text text = text_in(redacted, URL_PATH_SIZE);
    const char *end = path + length_to_show(path);
    if (path == end)
        text_add_char(&text, '/');
    while (path < end) {
        size_t length = 0;
        while (path + length < end && path[length] != '/' && path[length] != ';')
            length++;
        if (length >= TOKEN_LENGTH && !is_words(path, length))
            text_add(&text, "{redacted}");
        else
            for (size_t i = 0; i < length; i++)
                text_add_char(&text, path[i]);
        while (path < end && *path != '/')
            path++;
        if (path < end)
            text_add_char(&text, *path++);
    }
}
