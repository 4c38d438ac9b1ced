/* The report as plain text, 80 columns wide. Texts from the log are printable ASCII already. */
#include "../common/wrap.h"
#include "document.h"

#include <math.h>

enum { INDENT = 2 };

static void indented(FILE *out, const char *text, int indent)
{
    wrap(out, text, fprintf(out, "%*s", indent, ""), indent);
}

static void begin(FILE *out, const struct summary *summary, const char *scope)
{
    indented(out, summary->headline.text, 0);
    if (summary->detail.text[0]) {
        fputc('\n', out);
        indented(out, summary->detail.text, 0);
    }
    fprintf(out, "\n%s\n", scope);
}

static void heading(FILE *out, const char *title)
{
    fprintf(out, "\n%s\n", title);
}

static void paragraph(FILE *out, const char *text)
{
    indented(out, text, INDENT);
}

static void point(FILE *out, const char *title, const char *text)
{
    wrap(out, title ? say("%s: %s", title, text).text : text, fprintf(out, "  - "), 2 * INDENT);
}

static void facts(FILE *out, const struct fact *facts, size_t count)
{
    for (const struct fact *fact = facts; fact < facts + count; fact++) {
        int column = fprintf(out, "  %-21s %10s%s", fact->name, fact->value.text,
                             fact->note.text[0] ? "  " : "");
        wrap(out, fact->note.text, column, column);
    }
}

static void timeline(FILE *out, const struct timeline *timeline)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
        double peak = timeline_peak(timeline, lane);
        if (peak <= 0)
            continue;
        fprintf(out, "  %s: up to %s in %s\n  |", lane_titles[lane], say_factor(peak).text,
                say_duration(milliseconds(timeline->bins.width_ns)).text);
        for (size_t bin = 0; bin < timeline->bins.count; bin++)
            fputs(blocks[(size_t)ceil(fmax(timeline->lanes[lane][bin], 0) / peak * 8)], out);
        fputs("|\n", out);
    }
}

static void tree(FILE *out, const struct story *story, const char *caption)
{
    struct branch branches[BRANCHES_MAX];
    size_t count = story_branches(story, branches);
    fprintf(out, "  %s\n", say_call(&story->deepest).text);
    indented(out, caption, 2 * INDENT);
    indented(out, say_layers(story).text, 2 * INDENT);
    for (size_t index = 0; count > 1 && index < count; index++)
        fprintf(out, "    %*s└ %-*s %s, %s\n", (int)index * INDENT, "", 20 - (int)index * INDENT,
                branches[index].name, say_retries(branches[index].retries).text,
                say_counted(branches[index].attempts, "attempt", "attempts").text);
}

static void table(FILE *out, const struct column *columns)
{
    fputs("  ", out);
    for (; columns->title; columns++)
        fprintf(out, "%*s", columns->width, columns->title);
    fputc('\n', out);
}

/* A cell that is too wide takes its room from those after it. */
static void row(FILE *out, const struct column *columns, const char *name, const struct word *cells)
{
    fprintf(out, "  %s\n  ", name);
    for (int ahead = 0; columns->title; columns++, cells++) {
        int room = columns->width - ahead;
        ahead = fprintf(out, " %*s", room > 1 ? room - 1 : 0, cells->text) - room;
    }
    fputc('\n', out);
}

static void code(FILE *out, const char *lines)
{
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        fprintf(out, "    %.*s\n", (int)(end - lines), lines);
    fputc('\n', out);
}

static void nothing(FILE *out)
{
    (void)out;
}

const struct medium terminal_medium = {
    begin, heading, paragraph, point, facts, timeline, tree, table, row, nothing, code, nothing,
};
