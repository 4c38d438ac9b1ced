/* The settings file. inih splits each key from its value. It cuts long lines and section names and
 * says nothing of an empty section, so values and headers are taken from the whole line instead. */
#include "lines.h"
#include "loader.h"

#include <ini.h>
#include <string.h>

#define HOST_BIT KEY_BIT(KEY_COUNT)

struct reading {
    struct loader *loader;
    struct section *section; /* NULL: the general one */
    bool skipping;           /* the keys under a bad header */
    bool awaiting_key;       /* inih has been handed a line, and has not called back */
    uint32_t header_line;
    key_set general_seen, section_seen;
    const char *handed; /* inih's copy of the line */
    struct lines lines;
};

static struct text *problem(struct reading *reading)
{
    return loader_problem(reading->loader, reading->lines.number);
}

static void complain(struct reading *reading, const char *before, struct span quoted,
                     const char *after)
{
    struct text *text = problem(reading);
    text_add(text, before);
    text_add_quoted(text, quoted);
    text_add(text, after);
}

static bool is_comment_or_nothing(struct span span)
{
    span = span_trim(span);
    return span_find(span, ";#") == span.start;
}

static void end_section(struct reading *reading)
{
    if (reading->section && !(reading->section_seen & HOST_BIT)) {
        struct text *text = loader_problem(reading->loader, reading->header_line);
        text_add(text, "destination ");
        text_add_quoted(text, span_of(reading->section->name));
        text_add(text, " has no host; add host = GLOB[:PORT]");
    }
    reading->section = NULL;
}

static void begin_destination(struct reading *reading, struct span name)
{
    struct loader *loader = reading->loader;
    struct settings *settings = loader->settings;
    _Static_assert(SECTIONS_MAX == 256 && NAME_SIZE == 64, "the messages give these limits");
    if (span_is_empty(name) || span_length(name) >= NAME_SIZE) {
        text_add(problem(reading), "a destination needs a name of 1 to 63 bytes, as in "
                                   "[destination payments]");
        return;
    }
    if (settings->section_count == SECTIONS_MAX) {
        text_add(problem(reading), "there are more destination sections than the limit of 256");
        return;
    }

    struct section *section = &settings->sections[settings->section_count];
    size_t length = span_length(name);
    for (size_t i = 0; i < length; i++)
        section->name[i] = lower_case(name.start[i]);
    section->name[length] = '\0';
    for (const struct section *earlier = settings->sections; earlier < section; earlier++) {
        if (strcmp(earlier->name, section->name) == 0) {
            complain(reading, "there is already a destination ", name, "; merge or rename them");
            return;
        }
    }

    if (loader->provenance)
        loader->provenance->sections[settings->section_count].line = reading->lines.number;
    loader->sections[settings->section_count++] = 0;
    reading->section = section;
    reading->section_seen = 0;
    reading->header_line = reading->lines.number;
    reading->skipping = false;
}

static void take_header(struct reading *reading, struct span line)
{
    end_section(reading);
    reading->skipping = true;
    const char *close = span_find(line, "]");
    if (close == line.end || !is_comment_or_nothing((struct span){close + 1, line.end})) {
        complain(reading, "", line, " is not a section header such as [retrycap]");
        return;
    }
    struct span title = span_trim((struct span){line.start + 1, close});
    struct span kind = {title.start, span_find(title, " \t")};
    if (span_among(title, "retrycap") == 0)
        reading->skipping = false;
    else if (span_among(kind, "destination") == 0)
        begin_destination(reading, span_unquote((struct span){kind.end, title.end}));
    else
        complain(reading, "unknown section ", title, "; use [retrycap] or [destination NAME]");
}

/* Takes the quotes and the comment off. In a path, only a ';' or '#' after a blank starts one. */
static bool clean_value(struct reading *reading, struct span *value, bool is_path)
{
    struct span whole = span_trim(*value);
    const char *end = whole.start;
    if (!span_is_empty(whole) && is_quote(*whole.start)) {
        end = span_find((struct span){whole.start + 1, whole.end}, (char[]){*whole.start, '\0'});
        if (end < whole.end && !is_comment_or_nothing((struct span){++end, whole.end})) {
            complain(reading, "", whole, " goes on after its closing quote");
            return false;
        }
        if (!reading->lines.cut && (end - whole.start < 2 || end[-1] != *whole.start)) {
            complain(reading, "", whole, " lacks its closing quote");
            return false;
        }
    }
    while ((end = span_find((struct span){end, whole.end}, ";#")) < whole.end && is_path &&
           end > whole.start && !is_blank(end[-1]) && !is_quote(end[-1]))
        end++;
    if (end == whole.end && reading->lines.cut) {
        text_add(problem(reading), "the value is over the limit of 1023 bytes");
        return false;
    }
    /* In "429;503" or "1;5" the rest is more likely a part of the value than a comment. */
    if (end > whole.start && end + 1 < whole.end && !is_blank(end[-1]) && is_digit(end[1]))
        end = whole.end;
    *value = span_unquote((struct span){whole.start, end});
    return true;
}

static void take_host(struct reading *reading, struct span value)
{
    struct section *section = reading->section;
    const char *fault = host_store(section, value);
    if (fault) {
        struct text *text = problem(reading);
        text_add(text, "host: ");
        text_add_quoted(text, value);
        text_add_char(text, ' ');
        text_add(text, *fault ? fault : "is not valid");
        text_add(text, "; use GLOB[:PORT], such as *.example.com, 10.0.0.*:443 or [::1]:5432");
        return;
    }
    for (const struct section *earlier = reading->loader->settings->sections; earlier < section;
         earlier++) {
        if ((!earlier->port || earlier->port == section->port) &&
            strcmp(earlier->host, section->host) == 0) {
            complain(reading, "this section can never match: destination ", span_of(earlier->name),
                     " has the same host, and the first match wins");
            return;
        }
    }
}

static void complain_of_unknown(struct reading *reading, struct span name)
{
    size_t length = span_length(name);
    const char *nearest = config_key_name(config_nearest_key(name.start, length));
    if (reading->section &&
        config_distance(name.start, length, "host") < config_distance(name.start, length, nearest))
        nearest = "host";
    struct text *text = problem(reading);
    text_add(text, "unknown key ");
    text_add_quoted(text, name);
    text_add(text, "; the nearest is ");
    text_add(text, nearest);
}

static void take_key(struct reading *reading, struct span name, struct span value)
{
    /* `host` is no key of the table, and takes the number after them. */
    bool is_host = span_among(name, "host") == 0;
    enum key key = config_find_key(name.start, span_length(name));
    key_set *seen = reading->section ? &reading->section_seen : &reading->general_seen;
    if (key == KEY_COUNT && !is_host) {
        complain_of_unknown(reading, name);
    } else if (is_host && !reading->section) {
        text_add(problem(reading), "host belongs in a [destination NAME] section");
    } else if (!is_host && reading->section && config_key_is_general(key)) {
        complain(reading, "", name, " holds for all destinations; move it to [retrycap]");
    } else if (*seen & KEY_BIT(key)) {
        complain(reading, "", name, " is set twice in this section; remove one");
    } else {
        *seen |= KEY_BIT(key);
        if (!clean_value(reading, &value, key == KEY_LOG || key == KEY_STATE_DIR))
            return;
        if (is_host)
            take_host(reading, value);
        else
            loader_set(reading->loader, reading->section, key, value,
                       (struct origin){SOURCE_FILE, reading->lines.number});
    }
}

static int on_key(void *user, const char *section, const char *name, const char *value)
{
    (void)section;
    struct reading *reading = user;
    struct span line = reading->lines.line;
    reading->awaiting_key = false;
    take_key(reading, span_unquote(span_of(name)),
             (struct span){line.start + (value - reading->handed), line.end});
    return 1;
}

/* Hands inih the next line that should hold a key. */
static char *next_key_line(char *buffer, int size, void *user)
{
    struct reading *reading = user;
    struct lines *lines = &reading->lines;
    if (reading->awaiting_key)
        complain(reading, "", span_trim(lines->line),
                 " is not KEY = VALUE, a section or a comment");
    while (lines_next(lines)) {
        if (*lines->line.start == '[') {
            take_header(reading, lines->line);
        } else if (!is_comment_or_nothing(lines->line) && !reading->skipping) {
            size_t length = min_u64(span_length(lines->line), (size_t)size - 2);
            memcpy(buffer, lines->line.start, length);
            buffer[length] = '\0';
            reading->handed = buffer;
            reading->awaiting_key = true;
            return buffer;
        }
    }
    return NULL;
}

void ini_read(struct loader *loader, int descriptor, const char *snippet)
{
    struct reading reading = {.loader = loader};
    lines_begin(&reading.lines, descriptor, snippet);
    ini_parse_stream(next_key_line, &reading, on_key, &reading);
    lines_end(&reading.lines);
    if (reading.lines.fault)
        loader_refuse_file(loader, reading.lines.fault);
    else
        end_section(&reading);
}
