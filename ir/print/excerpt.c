/* A few lines of a function: the culprits, underlined; what encloses them; and what they do. */
#include "ir/print/printer.h"

enum { ENCLOSING_LINES = 3, WIDTH = 110 };

typedef struct {
    size_t start, end;
    int indent;
    bool is_kept;
} Line;
typedef LIST_OF(Line) Lines;

static Lines split_lines(Arena *arena, const char *text)
{
    Lines lines = {0};
    for (size_t start = 0; text[start];) {
        const size_t end = start + strcspn(text + start, "\n");
        PUSH(arena, lines, (Line){start, end, (int)strspn(text + start, " "), false});
        start = end + 1;
    }
    return lines;
}

static bool holds(const Line *line, Mark mark)
{
    return mark.start >= line->start && mark.start < line->end;
}

static void keep_context(Lines lines, int culprit, const char *text)
{
    Line *line = &lines.items[culprit];
    line->is_kept = true;
    /* The first two lines are the decorator and the signature. */
    for (int i = culprit - 1, indent = line->indent, kept = 0; i >= 2 && kept < ENCLOSING_LINES;
         i--) {
        if (lines.items[i].indent < indent) {
            indent = lines.items[i].indent;
            lines.items[i].is_kept = true;
            kept++;
        }
    }
    int last = culprit;
    while (last + 1 < lines.count && lines.items[last + 1].indent > line->indent)
        last++;
    /* A block ends in what it computes; a loop is best known by the statement right inside. */
    if (starts_with(text + line->start + line->indent, "for "))
        lines.items[culprit + 1].is_kept = true;
    else if (last > culprit && lines.items[last].indent == line->indent + INDENT_WIDTH)
        lines.items[last].is_kept = true;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Where the line is cut short: past its last underline, unless that runs to its end. */
static size_t visible_end(const Printer *p, const Line *line, size_t start)
{
    size_t end = start + WIDTH;
    EACH (i, p->marks) {
        const Mark mark = p->marks.items[i];
        if (holds(line, mark) && mark.end < line->end && mark.end > end)
            end = mark.end;
    }
    while (end < line->end && continues_character(p->out->data[end]))
        end++;
    return end < line->end ? end : line->end;
}

static void show_line(Text *out, const Printer *p, const Line *line, int margin)
{
    const char *text = p->out->data;
    const size_t start = line->start + (size_t)margin, end = visible_end(p, line, start);
    text_add_bytes(out, text + start, end - start);
    text_add(out, end < line->end ? " ...\n" : "\n");

    size_t column = start;
    EACH (i, p->marks) {
        const Mark mark = p->marks.items[i];
        for (; holds(line, mark) && column < mark.end && column < end; column++)
            if (!continues_character(text[column]))
                text_add_char(out, column < mark.start ? ' ' : '^');
    }
    if (column > start)
        text_add_char(out, '\n');
}

const char *print_excerpt(Arena *arena, const Func *func, Stmts culprits, Dialect dialect)
{
    Text whole = {.arena = arena}, out = {.arena = arena};
    Printer printer = {arena, &whole, {.dialect = dialect}, func, .culprits = culprits};
    print_definition(&printer);
    const char *text = text_string(&whole);
    const Lines lines = split_lines(arena, text);
    EACH (i, lines)
        EACH (k, printer.marks)
            if (holds(&lines.items[i], printer.marks.items[k]))
                keep_context(lines, i, text);

    int margin = INT32_MAX, previous = -1;
    EACH (i, lines)
        if (lines.items[i].is_kept && lines.items[i].indent < margin)
            margin = lines.items[i].indent;
    EACH (i, lines) {
        const Line *line = &lines.items[i];
        if (!line->is_kept)
            continue;
        if (previous >= 0 && previous < i - 1)
            text_printf(&out, "%*s...\n", line->indent - margin, "");
        show_line(&out, &printer, line, margin);
        previous = i;
    }
    return previous < 0 ? NULL : text_string(&out);
}
