/* Diagnostics as people read them, and as JSON. Columns count characters, from 1. */
#include "cli/color.h"
#include "ir/base/json.h"

#include <unistd.h>

/* How much of a long source line is shown before and after the place. */
enum { CONTEXT_BEFORE = 70, CONTEXT_AFTER = 70 };

static const struct {
    const char *word, *color;
} severities[] = {
    [DIAG_NOTE] = {"note", COLOR_NOTE},        [DIAG_WARNING] = {"warning", COLOR_WARNING},
    [DIAG_BAD_INPUT] = {"error", COLOR_ERROR}, [DIAG_REFUSED] = {"error", COLOR_ERROR},
    [DIAG_BUG] = {"error", COLOR_ERROR},
};

typedef struct {
    const Source *source;
    const char *line_start, *at;
    int line, column, cell;
} Place;

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

/* Messages mostly come in source order, so the search goes on from the previous place. */
static void move_to(Place *place, Span span)
{
    const Source *source = span.source;
    size_t offset = span.offset;
    if (offset >= source->length)
        offset = source->length - (source->length > 0 && source->text[source->length - 1] == '\n');
    const char *at = source->text + offset;
    if (place->source != source || at < place->line_start)
        *place = (Place){source, source->text, .line = 1};
    for (const char *end;
         (end = memchr(place->line_start, '\n', (size_t)(at - place->line_start)));) {
        place->line_start = end + 1;
        place->line++;
    }
    place->at = at;
    place->cell = span_cell(span);
    place->line = place->cell ? span_line(span) : place->line;
    place->column = 1;
    for (const char *c = place->line_start; c < at; c++)
        place->column += starts_character(*c);
}

typedef struct {
    Text *out;
    bool is_colored;
} Writer;

static void add(Writer *w, const char *color, const char *text)
{
    color_add(w->out, w->is_colored ? color : NULL, text, strlen(text));
}

static void add_source_line(Writer *w, const Place *place, uint32_t length)
{
    const char *line_end = place->at + strcspn(place->at, "\n");
    const char *start = place->line_start, *end = line_end;
    if (place->at - start > CONTEXT_BEFORE + CONTEXT_AFTER / 2)
        for (start = place->at - CONTEXT_BEFORE; start < place->at && !starts_character(*start);)
            start++;
    if (end - start > CONTEXT_BEFORE + CONTEXT_AFTER && end - place->at > CONTEXT_AFTER)
        for (end = place->at + CONTEXT_AFTER; end > place->at && !starts_character(*end);)
            end--;
    if (start == end)
        return;

    const char *ellipsis = start > place->line_start ? "... " : "";
    text_printf(w->out, "%5d | %s", place->line, ellipsis);
    for (const char *c = start; c < end; c++)
        text_add_bytes(w->out, (unsigned char)*c < ' ' && *c != '\t' ? "?" : c, 1);
    text_printf(w->out, "%s\n      | %*s", end < line_end ? " ..." : "", (int)strlen(ellipsis), "");
    for (const char *c = start; c < place->at; c++)
        if (starts_character(*c))
            text_add_char(w->out, *c == '\t' ? '\t' : ' ');

    Text carets = {.arena = w->out->arena};
    text_add_char(&carets, '^');
    for (const char *c = place->at + 1; c < end && (size_t)(c - place->at) < length; c++)
        if (starts_character(*c))
            text_add_char(&carets, '~');
    add(w, COLOR_CARET, text_string(&carets));
    text_add_char(w->out, '\n');
}

static void add_excerpt(Writer *w, const char *excerpt)
{
    while (*excerpt) {
        const size_t length = strcspn(excerpt, "\n");
        const bool is_underline = w->is_colored && strspn(excerpt, " ^") >= length;
        text_add(w->out, "    ");
        color_add(w->out, is_underline ? COLOR_CARET : NULL, excerpt, length);
        text_add_char(w->out, '\n');
        excerpt += length + (excerpt[length] == '\n');
    }
}

static void add_as_text(Writer *w, const Diag *diag, const Place *place)
{
    Arena *arena = w->out->arena;
    add(w, COLOR_BOLD,
        !place ? "tirsched:"
        : place->cell
            ? arena_printf(arena, "%s:cell %d:%d:%d:", place->source->name, place->cell,
                           place->line, place->column)
            : arena_printf(arena, "%s:%d:%d:", place->source->name, place->line, place->column));
    text_add_char(w->out, ' ');
    add(w, severities[diag->kind].color, arena_printf(arena, "%s:", severities[diag->kind].word));
    text_add_char(w->out, ' ');
    add(w, COLOR_BOLD, diag->message);
    text_add_char(w->out, '\n');
    if (place)
        add_source_line(w, place, diag->span.length);
    if (diag->function && (diag->excerpt || !strstr(diag->message, diag->function)))
        text_printf(w->out, "  in function %s%s\n", diag->function, diag->excerpt ? ":" : "");
    if (diag->excerpt)
        add_excerpt(w, diag->excerpt);
}

static void add_field(Text *out, const char *key, const char *value)
{
    text_printf(out, ", \"%s\": ", key);
    json_add_string(out, value);
}

static void add_as_json(Text *out, const Diag *diag, const Place *place)
{
    text_printf(out, "{\"severity\": \"%s\"", severities[diag->kind].word);
    add_field(out, "code", diag->code);
    add_field(out, "message", diag->message);
    add_field(out, "file", place ? place->source->name : NULL);
    if (place && place->cell)
        text_printf(out, ", \"cell\": %d", place->cell);
    if (place)
        text_printf(out, ", \"line\": %d, \"column\": %d", place->line, place->column);
    else
        text_add(out, ", \"line\": null, \"column\": null");
    add_field(out, "function", diag->function);
    add_field(out, "excerpt", diag->excerpt);
    text_add(out, "}\n");
}

void report_write(Cli *cli)
{
    if (cli->remarks.length == 0 && cli->diags.list.count == 0)
        return;
    const bool as_json = option_number(&cli->options, OPT_DIAGNOSTICS, 0) == 1;
    Text out = {.arena = cli->arena};
    Writer writer = {&out, color_wanted(cli, STDERR_FILENO)};
    if (as_json && cli->remarks.length > 0)
        add_as_json(&out, &(Diag){DIAG_NOTE, "remarks", .message = text_string(&cli->remarks)},
                    NULL);
    else
        color_text(&out, cli->remarks.data, cli->remarks.length,
                   writer.is_colored ? SYNTAX_DIFF : SYNTAX_PLAIN);

    Place place = {0};
    EACH (i, cli->diags.list) {
        const Diag *diag = &cli->diags.list.items[i];
        if (diag->span.source)
            move_to(&place, diag->span);
        if (as_json)
            add_as_json(&out, diag, diag->span.source ? &place : NULL);
        else
            add_as_text(&writer, diag, diag->span.source ? &place : NULL);
    }
    stderr_write(&out);
}
