/* The report as one page, which has no script and loads nothing. */
#include "document.h"

#include <math.h>

enum { AXIS_TICKS = 4 };

static const char page_style[] = {
#include "report/page.css.inc"
    '\0'};

static void escaped(FILE *out, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "<>&\"'");
        fwrite(text, 1, plain, out);
        text += plain;
        if (*text)
            fprintf(out, "&#%d;", *text++);
    }
}

static void element(FILE *out, const char *open, const char *text, const char *close)
{
    fputs(open, out);
    escaped(out, text);
    fputs(close, out);
}

static void begin(FILE *out, const struct summary *summary, const char *scope)
{
    fputs("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=Content-Security-Policy "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          out);
    element(out, "<title>retrycap: ", summary->headline.text, "</title>\n");
    fprintf(out, "<style>\n%s</style>\n<main>\n<header class=%s>\n", page_style,
            severity_words[summary->severity]);
    element(out, "<p class=note>retrycap report · ", scope, "</p>\n");
    element(out, "<h1>", summary->headline.text, "</h1>\n");
    element(out, "<p>", summary->detail.text, "</p>\n</header>\n<section>\n");
}

static void heading(FILE *out, const char *title)
{
    element(out, "</section>\n<section>\n<h2>", title, "</h2>\n");
}

static void paragraph(FILE *out, const char *text)
{
    element(out, "<p>", text, "</p>\n");
}

static void point(FILE *out, const char *title, const char *text)
{
    if (!title) {
        element(out, "<p class=note>", text, "</p>\n");
        return;
    }
    element(out, "<article class=finding><h3>", title, "</h3>");
    element(out, "<p>", text, "</p></article>\n");
}

static void facts(FILE *out, const struct fact *facts, size_t count)
{
    fputs("<dl>\n", out);
    for (const struct fact *fact = facts; fact < facts + count; fact++) {
        element(out, "<div><dt>", fact->name, "</dt>");
        element(out, "<dd><b>", fact->value.text, "</b>");
        element(out, "<span class=note>", fact->note.text, "</span></dd></div>\n");
    }
    fputs("</dl>\n", out);
}

static struct word say_offset(const struct bins *bins, double bin)
{
    return say_duration(bin * milliseconds(bins->width_ns));
}

/* Each lane has its own scale: a flood of refusals would flatten the others. */
static void lane_chart(FILE *out, const struct timeline *timeline, enum lane lane)
{
    const struct bins *bins = &timeline->bins;
    double peak = timeline_peak(timeline, lane);
    if (peak <= 0)
        return;
    fprintf(out, "<p class=lane><b>%s</b><span class=note>up to %s in %s</span></p>\n",
            lane_titles[lane], say_factor(peak).text, say_offset(bins, 1).text);
    fprintf(out, "<div class=\"bars %s\" role=img aria-label=\"%s over time\">", lane_words[lane],
            lane_titles[lane]);
    for (size_t bin = 0; bin < bins->count; bin++) {
        double value = fmax(timeline->lanes[lane][bin], 0);
        fprintf(out, "<i style=\"height:%.0f%%\" title=\"%s at %s\"></i>",
                value > 0 ? fmax(100 * value / peak, 3) : 0, say_factor(value).text,
                say_offset(bins, (double)bin).text);
    }
    fputs("</div>\n", out);
}

static void timeline(FILE *out, const struct timeline *timeline)
{
    fputs("<figure>\n", out);
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        lane_chart(out, timeline, lane);
    fputs("<p class=\"axis note\">", out);
    for (size_t tick = 0; tick <= AXIS_TICKS; tick++)
        element(
            out, "<span>",
            say_offset(&timeline->bins, (double)(tick * timeline->bins.count) / AXIS_TICKS).text,
            "</span>");
    fputs("</p>\n</figure>\n", out);
}

static void tree(FILE *out, const struct story *story, const char *caption)
{
    struct branch branches[BRANCHES_MAX];
    size_t count = story_branches(story, branches);
    element(out, "<article class=call><div><h3>", say_call(&story->deepest).text, "</h3>");
    element(out, "<p class=note>", caption, "</p></div>\n");
    element(out, "<div class=tree><p><b>", say_layers(story).text, "</b></p>\n");
    for (size_t index = 0; index < count; index++) {
        const struct branch *branch = &branches[index];
        fprintf(out, "<span style=\"padding-left:%zuch\">%s", index ? 2 * index - 2 : 0,
                index ? "└ " : "");
        escaped(out, branch->name);
        fprintf(out, "</span><span><i style=\"width:%.1f%%\"></i></span><span>%s</span>\n",
                100.0 * (double)branch->attempts / (double)branches[count - 1].attempts,
                say_count(branch->attempts).text);
    }
    fputs("</div></article>\n", out);
}

static void table(FILE *out, const struct column *columns)
{
    fputs("<table>\n<thead><tr><td>", out);
    for (; columns->title; columns++)
        element(out, "<th scope=col>", columns->title, "");
    fputs("\n<tbody>\n", out);
}

static void row(FILE *out, const struct column *columns, const char *name, const struct word *cells)
{
    element(out, "<tr><th scope=row>", name, "");
    for (; columns->title; columns++, cells++) {
        element(out, "<td data-title=\"", columns->title, "\">");
        escaped(out, cells->text);
    }
    fputc('\n', out);
}

static void table_end(FILE *out)
{
    fputs("</table>\n", out);
}

static void code(FILE *out, const char *lines)
{
    element(out, "<pre>", lines, "</pre>\n");
}

static void end(FILE *out)
{
    fputs("</section>\n</main>\n</html>\n", out);
}

const struct medium page_medium = {
    begin, heading, paragraph, point, facts, timeline, tree, table, row, table_end, code, end,
};
