/* The settings file: its sections, keys, quotes and comments. */
#include "hash.h"
#include "loader.h"

#include <string.h>

#define HOST_BIT KEY_BIT(KEY_COUNT)

enum { MARK_WORDS = 128 };

struct reading {
    struct loader *loader;
    struct section *section; /* NULL: the general one */
    bool skipping;           /* the keys under a bad header */
    uint32_t header_line;
    key_set general_seen, section_seen;
    uint64_t marks[MARK_WORDS]; /* a bit for the hash of each section's name and host */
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

static bool starts_a_comment(char letter)
{
    return letter == ';' || letter == '#';
}

static bool is_comment_or_nothing(struct span span)
{
    span = span_trim(span);
    return span_is_empty(span) || starts_a_comment(*span.start);
}

/* The first section that a new one's name or host need be compared with. Comparing each with all
 * would take most of the start-up of a program that has many. */
static const struct section *first_suspect(struct reading *reading, const struct section *section,
                                           const char *text)
{
    uint64_t hash = hash_bytes(text, strlen(text));
    uint64_t *word = &reading->marks[hash / 64 % MARK_WORDS];
    uint64_t bit = UINT64_C(1) << hash % 64;
    bool marked = *word & bit;
    *word |= bit;
    return marked ? reading->loader->settings->sections : section;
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
    for (const struct section *earlier = first_suspect(reading, section, section->name);
         earlier < section; earlier++) {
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
    if (span_is(title, "retrycap"))
        reading->skipping = false;
    else if (span_is(kind, "destination"))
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
        if (end - whole.start < 2 || end[-1] != *whole.start) {
            complain(reading, "", whole, " lacks its closing quote");
            return false;
        }
    }
    while ((end = span_find((struct span){end, whole.end}, ";#")) < whole.end && is_path &&
           end > whole.start && !is_blank(end[-1]) && !is_quote(end[-1]))
        end++;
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
    for (const struct section *earlier = first_suspect(reading, section, section->host);
         earlier < section; earlier++) {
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
    struct span key = name;
    span_skip(&key, VARIABLE_PREFIX);
    size_t length = span_length(key);
    const char *nearest = config_key_name(config_nearest_key(key.start, length));
    if (reading->section &&
        config_distance(key.start, length, "host") < config_distance(key.start, length, nearest))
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
    bool is_host = span_is(name, "host");
    enum key key = is_host ? KEY_COUNT : config_find_key(name.start, span_length(name));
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

static void take_assignment(struct reading *reading, struct span line)
{
    const char *sign = span_find(line, "=:;");
    if (sign == line.end || *sign == ';')
        complain(reading, "", line, " is not KEY = VALUE, a section or a comment");
    else
        take_key(reading, span_unquote((struct span){line.start, sign}),
                 (struct span){sign + 1, line.end});
}

void ini_read(struct loader *loader, struct lines lines)
{
    struct reading reading = {.loader = loader, .lines = lines};
    while (lines_next(&reading.lines)) {
        struct span line = reading.lines.line;
        if (span_is_empty(line) || starts_a_comment(*line.start))
            continue;
        if (*line.start == '[')
            take_header(&reading, line);
        else if (!reading.skipping)
            take_assignment(&reading, line);
    }
    if (reading.lines.fault)
        loader_refuse_file(loader, reading.lines.fault);
    else
        end_section(&reading);
}
