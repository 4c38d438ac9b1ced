#include "wrap.h"

#include <string.h>

enum { WIDTH = 80 };

static int columns_of(const char *text, size_t length)
{
    int columns = 0;
    for (size_t at = 0; at < length; at++)
        columns += (text[at] & 0xC0) != 0x80;
    return columns;
}

void wrap(FILE *out, const char *text, int column, int indent)
{
    for (char gap = '\0'; *text; text += gap != '\0') {
        size_t length = strcspn(text, " \n");
        int columns = columns_of(text, length);
        if (gap == '\n' || (gap && column + 1 + columns > WIDTH))
            column = fprintf(out, "\n%*s", indent, "") - 1;
        else if (gap)
            column += fprintf(out, " ");
        fwrite(text, 1, length, out);
        column += columns;
        text += length;
        gap = *text;
    }
    fputc('\n', out);
}
