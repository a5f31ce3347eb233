/* Collects diagnostics in an arena of their own, so that they outlive the work that raised them. */
#include "ir/base/diag.h"

int span_line(Span span)
{
    int line = 1;
    for (uint32_t i = 0; i < span.offset; i++)
        line += span.source->text[i] == '\n';
    return line;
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
    const Source source = {"<text>", arena_strdup(arena, text), strlen(text)};
    return arena_copy(arena, &source, sizeof source);
}
