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

void redact_path(char redacted[URL_PATH_SIZE], const char *path)
{
    struct text text = text_in(redacted, URL_PATH_SIZE);
    while (*path) {
        size_t length = 0;
        while (path[length] && path[length] != '/' && path[length] != ';')
            length++;
        if (length >= TOKEN_LENGTH && !is_words(path, length))
            text_add(&text, "{redacted}");
        else
            for (size_t i = 0; i < length; i++)
                text_add_char(&text, path[i]);
        for (path += length; *path && *path != '/'; path++)
            continue;
        if (*path)
            text_add_char(&text, *path++);
    }
}
