/* Takes the cells' sources out of the JSON, and passes over their outputs, which are most of it. */
#include "parser/notebook.h"

#include "ir/base/json.h"
#include "parser/lines.h"

typedef struct {
    const char *at;
    bool has_failed;
    Text code;
    Ints cells;
} Scanner;

static bool accept(Scanner *s, char wanted)
{
    s->at += strspn(s->at, " \t\n");
    const bool is_there = !s->has_failed && *s->at == wanted;
    s->at += is_there;
    return is_there;
}

static bool expect(Scanner *s, char wanted)
{
    s->has_failed |= !accept(s, wanted);
    return !s->has_failed;
}

/* `out` may be NULL. It gets no carriage returns. */
static void read_string(Scanner *s, Text *out)
{
    size_t kept = out ? out->length : 0;
    const char *end = expect(s, '"') ? json_read_string(s->at - 1, out, false) : NULL;
    s->has_failed = !end;
    s->at = end ? end : s->at;
    for (size_t i = kept; out && i < out->length; i++)
        if (out->data[i] != '\r')
            out->data[kept++] = out->data[i];
    if (out)
        out->length = kept;
}

static void skip_value(Scanner *s)
{
    for (int depth = 0; !s->has_failed && (depth || !*s->at || !strchr(",]}", *s->at));) {
        s->has_failed = !*s->at;
        depth += (*s->at == '[' || *s->at == '{') - (*s->at == ']' || *s->at == '}');
        if (*s->at == '"')
            read_string(s, NULL);
        else
            s->at += !s->has_failed;
    }
}

/* The next key of an object, or NULL at its end. */
static const char *next_key(Scanner *s)
{
    Text key = {.arena = s->code.arena};
    accept(s, ',');
    if (accept(s, '}'))
        return NULL;
    read_string(s, &key);
    return expect(s, ':') ? text_string(&key) : NULL;
}

static bool has_item(Scanner *s)
{
    accept(s, ',');
    return !accept(s, ']') && !s->has_failed;
}

/* What follows the options of %timeit. */
static const char *after_options(const char *text)
{
    while (*(text += strspn(text, " ")) == '-') {
        const bool takes_count = text[1] && strchr("nrp", text[1]) && text[2] == ' ';
        text += takes_count ? 2 + strspn(text + 2, " ") : 0;
        text += strcspn(text, " \n");
    }
    return text;
}

/* `line` is past its indentation. get_ipython() is unknown. False if the line is no magic. */
static bool add_magic(Text *out, const char *line)
{
    const int length = (int)strcspn(line, "\n"), target = (int)strcspn(line, "=\n(\"'#");
    const char *value =
        line[target] == '=' ? line + target + 1 + strspn(line + target + 1, " ") : "";
    const char *magic = *line == '%' || *line == '!'     ? line
                        : *value == '%' || *value == '!' ? value
                                                         : NULL;
    if (!magic && *line != '?' &&
        (line[length - 1] != '?' || strcspn(line, "#\"'") < (size_t)length))
        return false;
    const int before = magic ? (int)(magic - line) : 0;
    const bool is_timed = magic && starts_with(magic, "%time "),
               is_repeated = magic && starts_with(magic, "%timeit ");
    const char *rest = is_timed || is_repeated ? after_options(strchr(magic, ' ')) : line;
    const int left = length - (int)(rest - line);
    if (is_timed)
        text_printf(out, "%.*s%.*s\n", before, line, left, rest);
    else if (is_repeated && !before && !starts_with(rest, "for "))
        text_printf(out, "while get_ipython(): %.*s\n", left, rest);
    else if (is_repeated ||
             (magic && (starts_with(magic, "%run ") || starts_with(magic, "%reset") ||
                        starts_with(magic, "%store -r"))))
        text_printf(out, "%.*sexec(get_ipython())  # %.*s\n", before, line, length, line);
    else
        text_printf(out, "%.*s%s  # %.*s\n", before, line, before ? "get_ipython()" : "pass",
                    length, line);
    return true;
}

static void add_cell(Text *out, const Source *cell)
{
    const char *first = cell->text + strspn(cell->text, " \n");
    const bool is_repeated = starts_with(first, "%%timeit");
    const bool is_python = !starts_with(first, "%%") || starts_with(first, "%%time") ||
                           starts_with(first, "%%capture");
    for (uint32_t at = 0; at < cell->length;) {
        const Line line = line_at(cell, at);
        const char *start = cell->text + at, *code = cell->text + line.code;
        uint32_t end = at + (uint32_t)strcspn(start, "\n") + 1;
        text_add(out, !is_python ? "# " : is_repeated && code > first ? "    " : "");
        text_add_bytes(out, start, (size_t)(code - start));
        if (is_repeated && code == first) {
            text_add(out, "while get_ipython():\n");
        } else if (!is_python || line.kind != LINE_CODE || !add_magic(out, code)) {
            end = is_python ? line.end : end;
            text_add_bytes(out, code, end - line.code);
        }
        at = end;
    }
}

static void read_cell(Scanner *s)
{
    Text type = {.arena = s->code.arena}, text = {.arena = s->code.arena};
    expect(s, '{');
    for (const char *key; (key = next_key(s));) {
        if (same_text(key, "source") && accept(s, '['))
            while (has_item(s))
                read_string(s, &text);
        else if (same_text(key, "source") || same_text(key, "cell_type"))
            read_string(s, *key == 's' ? &text : &type);
        else
            skip_value(s);
    }
    PUSH(s->code.arena, s->cells, (int64_t)s->code.length);
    if (!same_text(text_string(&type), "code") || !text.length)
        return;
    text_add(&text, text.data[text.length - 1] == '\n' ? "" : "\n");
    add_cell(&s->code, &(Source){.text = text_string(&text), .length = text.length});
    text_add_char(&s->code, '\n');
}

const Source *notebook_read(Arena *arena, const Source *json, Diags *diags)
{
    Scanner s = {json->text, .code = {.arena = arena}};
    bool has_cells = false;
    expect(&s, '{');
    for (const char *key; (key = next_key(&s));) {
        has_cells |= same_text(key, "cells");
        if (!same_text(key, "cells"))
            skip_value(&s);
        else
            for (expect(&s, '['); has_item(&s);)
                read_cell(&s);
    }
    if (s.has_failed || !has_cells) {
        diag_add(diags, DIAG_BAD_INPUT, "syntax",
                 (Span){json, s.has_failed ? (uint32_t)(s.at - json->text) : 0, 1},
                 s.has_failed ? "this notebook's JSON is broken or cut short"
                              : "this is no Jupyter notebook of format 4, for it has no cells");
        return NULL;
    }
    const Source source = {json->name, text_string(&s.code), s.code.length,
                           arena_copy(arena, &s.cells, sizeof s.cells), NULL};
    return arena_copy(arena, &source, sizeof source);
}
