/* Collects diagnostics in an arena of their own, so that they outlive the work that raised them. */
#include "ir/base/diag.h"

int span_cell(Span span)
{
    const Ints *cells = span.source->cells;
    int cell = 0;
    while (cells && cell < cells->count && cells->items[cell] <= span.offset)
        cell++;
    return cell;
}

int span_line(Span span)
{
    const int cell = span_cell(span);
    int line = 1;
    for (int64_t i = cell ? span.source->cells->items[cell - 1] : 0; i < span.offset; i++)
        line += span.source->text[i] == '\n';
    return line;
}

const char *span_place(Arena *arena, Span span, const Source *from)
{
    const bool is_other = span.source != from;
    return arena_printf(
        arena, "%s%s%sline %d", is_other ? span.source->name : "", is_other ? ", " : "",
        span_cell(span) ? arena_printf(arena, "cell %d, ", span_cell(span)) : "", span_line(span));
}

Diag *diag_add(Diags *diags, DiagKind kind, const char *code, Span span, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(diags->arena, format, args);
    va_end(args);
    PUSH(diags->arena, diags->list,
         (Diag){.kind = kind, .code = code, .span = span, .message = message});
    return &LAST(diags->list);
}

static const char *copy_of(Arena *arena, const char *text)
{
    return text ? arena_strdup(arena, text) : NULL;
}

void diag_adopt(Diags *diags, const Diag *diag)
{
    Diag copy = *diag;
    copy.message = copy_of(diags->arena, diag->message);
    copy.function = copy_of(diags->arena, diag->function);
    copy.excerpt = copy_of(diags->arena, diag->excerpt);
    PUSH(diags->arena, diags->list, copy);
}

bool diags_have_error(const Diags *diags)
{
    EACH (i, diags->list)
        if (diags->list.items[i].kind >= DIAG_BAD_INPUT)
            return true;
    return false;
}

const Source *source_of_text(Arena *arena, const char *text)
{
    const Source source = {"<text>", arena_strdup(arena, text), .length = strlen(text)};
    return arena_copy(arena, &source, sizeof source);
}
