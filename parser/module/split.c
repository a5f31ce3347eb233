/* An item is a line at the margin of the file or of a module's class, with its decorators and with
 * all the lines that are indented under it. */
#include "parser/lines.h"
#include "parser/module/module.h"
#include "parser/syntax.h"

#include <assert.h>

typedef struct {
    Arena *arena;
    Diags *diags;
    Module *module;
    Line line;         /* the next line of code; blank at the end of the source */
    uint32_t consumed; /* where the last item ends */
    bool failed;
} Splitter;

static Span code_of(const Splitter *s, Line line)
{
    return line_code(s->module->source, line);
}

static void fail(Splitter *s, uint32_t offset, const char *message)
{
    if (!s->failed)
        diag_add(s->diags, DIAG_BAD_INPUT, "syntax", (Span){s->module->source, offset, 1}, "%s",
                 message);
    s->failed = true;
}

static bool has_line(const Splitter *s)
{
    return s->line.kind == LINE_CODE && !s->failed;
}

/* Moves to the next line of code. Returns the end of the line left behind, or that of the comments
 * that follow it and are indented further than `margin`. */
static uint32_t advance(Splitter *s, int margin)
{
    const Source *source = s->module->source;
    uint32_t end = s->line.end;
    bool comments_belong = true;
    do {
        if (s->line.end == source->length) {
            s->line.kind = LINE_BLANK;
            return end;
        }
        s->line = line_at(source, s->line.end);
        if (s->line.kind == LINE_COMMENT && (comments_belong &= s->line.indent > margin))
            end = s->line.end;
    } while (s->line.kind != LINE_CODE);

    if (s->line.unclosed >= 0) {
        const char opener = source->text[s->line.unclosed];
        fail(s, (uint32_t)s->line.unclosed,
             opener == '"' || opener == '\''
                 ? "this string is never closed"
                 : arena_printf(s->arena, "this '%c' is never closed", opener));
    }
    return end;
}

/* The last part of the dotted name at the start of `code`. */
static Span last_name(Span code)
{
    Span name = span_leading_name(code);
    while (span_starts_with(code = span_from(code, name.length), ".")) {
        code = span_from(code, 1);
        name = span_leading_name(code);
    }
    return name;
}

static ItemKind read_decorators(Splitter *s)
{
    ItemKind kind = ITEM_VERBATIM;
    while (has_line(s) && span_starts_with(code_of(s, s->line), "@")) {
        const Line decorator = s->line;
        const Span name = last_name(span_skip_blanks(span_from(code_of(s, decorator), 1)));
        if (span_starts_with_word(name, "prim_func"))
            kind = ITEM_PRIM_FUNC;
        else if (span_starts_with_word(name, "ir_module"))
            kind = ITEM_CLASS;
        advance(s, decorator.indent);
        const Span next = code_of(s, s->line);
        const bool continues = span_starts_with(next, "@") ||
                               (kind != ITEM_CLASS && span_starts_with_word(next, "def")) ||
                               (kind != ITEM_PRIM_FUNC && span_starts_with_word(next, "class"));
        if (!has_line(s) || s->line.indent != decorator.indent || !continues)
            fail(s, decorator.code,
                 kind == ITEM_CLASS ? "expected a 'class' under this decorator"
                                    : "expected a 'def' under this decorator");
    }
    return kind;
}

/* A kernel's statement out here has lost its indentation; to pass it through would cut the
 * function short without a word. */
static bool is_stray_statement(Span code)
{
    static const char *const keywords[] = {"for", "with", "if", "else", "elif", "while"};
    for (int i = 0; i < COUNT_OF(keywords); i++)
        if (span_starts_with_word(code, keywords[i]))
            return span_find(code, "__name__") < 0;
    return span_starts_with(code, "T.") ||
           span_starts_with(span_from(code, span_leading_name(code).length), "[");
}

static void classify(Splitter *s, Span head, ModuleItem *item)
{
    const Span word = span_leading_name(head);
    const Span rest = span_skip_blanks(span_from(head, word.length));
    if (span_starts_with_word(head, "def") || span_starts_with_word(head, "class")) {
        item->name = span_copy(s->arena, span_leading_name(rest));
        if (!*item->name)
            fail(s, head.offset, "expected a name after this word");
    } else if (span_starts_with_word(head, "import") || span_starts_with_word(head, "from")) {
        item->kind = ITEM_IMPORT;
    } else if (word.length && span_starts_with(rest, "=") && !span_starts_with(rest, "==")) {
        item->name = span_copy(s->arena, word);
        if (span_starts_with_word(last_name(span_skip_blanks(span_from(rest, 1))), "TypeVar"))
            item->kind = ITEM_TYPE_VAR;
    } else if (s->module->items.count && LAST(s->module->items).kind == ITEM_PRIM_FUNC &&
               is_stray_statement(head) &&
               (item->in_class || span_find(head, "T.") >= 0 || span_find(head, "] =") >= 0)) {
        fail(s, head.offset, "this statement stands outside the function; indent it");
    }
}

static ItemKind read_item(Splitter *s, bool in_class)
{
    const Source *source = s->module->source;
    const Line first = s->line;
    ModuleItem item = {.in_class = in_class, .indent = first.indent};
    item.kind = read_decorators(s);
    if (!has_line(s))
        return ITEM_VERBATIM;
    classify(s, code_of(s, s->line), &item);
    if (item.kind == ITEM_CLASS && in_class)
        fail(s, first.code, "a module cannot hold another");

    if (item.kind == ITEM_PRIM_FUNC) { /* whose brackets the parser will check */
        const uint32_t body_end = end_before_decorator(source, s->line.end, item.indent);
        s->line.end = body_end ? body_end : s->line.end;
    }
    uint32_t end = advance(s, item.kind == ITEM_CLASS ? INT32_MAX : item.indent);
    while (item.kind != ITEM_CLASS && has_line(s) && s->line.indent > item.indent)
        end = advance(s, item.indent);
    item.gap = (Span){source, s->consumed, first.start - s->consumed};
    item.span = (Span){source, first.start, end - first.start};
    s->consumed = end;
    PUSH(s->arena, s->module->items, item);
    return item.kind;
}

static void read_members(Splitter *s, int margin)
{
    const Span class = LAST(s->module->items).span;
    s->module->has_class = true;
    if ((!has_line(s) || s->line.indent <= margin) && span_find(class, "pass") < 0)
        fail(s, class.offset, "this class has no body");
    const int indent = s->line.indent;
    while (has_line(s) && s->line.indent > margin) {
        if (s->line.indent != indent)
            fail(s, s->line.code, "this line's indentation matches no enclosing block");
        read_item(s, true);
    }
}

static const ModuleItem *define(Splitter *s, const ModuleItem *item, const char *name)
{
    Map *names = item->in_class ? &s->module->members : &s->module->globals;
    const Definition definition = {item, map_get_text(names, name)};
    map_put_text(s->arena, names, name, arena_copy(s->arena, &definition, sizeof definition));
    return definition.earlier ? definition.earlier->item : NULL;
}

/* The names of `M, N = ...`, `M = N = ...`, `N: int = ...` and `N *= ...`. */
static void define_targets(Splitter *s, const ModuleItem *item)
{
    Span rest = span_skip_blanks(item->span);
    for (bool is_first = true;; is_first = false) {
        Strings names = {0};
        do {
            rest = span_from(rest, (uint32_t)strspn(span_bytes(rest), ",( \t"));
            const Span name = span_leading_name(rest);
            PUSH(s->arena, names, span_copy(s->arena, name));
            rest = span_from(rest, name.length);
            rest = span_from(rest, (uint32_t)strspn(span_bytes(rest), ") \t"));
        } while (span_starts_with(rest, ","));
        const char *text = span_bytes(rest), *sign = text + strspn(text, "+-*/%&|^<>");
        const bool is_plain = text[0] == '=' && text[1] != '=';
        if (!is_plain && !(is_first && (*text == ':' || (sign > text && *sign == '='))))
            return;
        EACH (i, names)
            define(s, item, names.items[i]);
        if (!is_plain)
            return;
        rest = span_from(rest, 1);
    }
}

static void index_items(Splitter *s)
{
    const ModuleItem *class = NULL;
    EACH (i, s->module->items) {
        const ModuleItem *item = &s->module->items.items[i];
        class = item->kind == ITEM_CLASS ? item : class;
        if (item->kind == ITEM_VERBATIM && !item->in_class && !item_is_definition(item))
            define_targets(s, item);
        else if (item->name) {
            const ModuleItem *earlier = define(s, item, item->name);
            if (earlier && earlier->kind == ITEM_PRIM_FUNC && (!item->in_class || earlier > class))
                fail(s, line_at(s->module->source, item->span.offset).code,
                     arena_printf(s->arena, "the function '%s' is defined twice", item->name));
        }
    }
}

const Module *module_split(Arena *arena, const Source *source, Diags *diags)
{
    Splitter s = {.arena = arena, .diags = diags, .module = NEW(arena, Module)};
    s.module->source = source;
    advance(&s, INT32_MAX);
    const int margin = s.line.indent;
    while (has_line(&s)) {
        if (s.line.indent != margin)
            fail(&s, s.line.code, "this line's indentation matches no enclosing block");
        if (read_item(&s, false) == ITEM_CLASS)
            read_members(&s, margin);
    }
    index_items(&s);
    if (s.failed)
        return NULL;
    s.module->tail = span_from(source_span(source), s.consumed);
    s.module->dialect = detect_dialect(s.module);
    return s.module;
}

static const Func *read_first_func(Arena *arena, const Source *source, Diags *diags)
{
    const Module *module = module_split(arena, source, diags);
    if (!module)
        return NULL;
    EACH (i, module->items)
        if (module->items.items[i].kind == ITEM_PRIM_FUNC)
            return module_read_func(arena, module, &module->items.items[i], diags);
    diag_add(diags, DIAG_BAD_INPUT, "invalid-ir", (Span){source, 0, 0},
             "there is no function decorated with @T.prim_func");
    return NULL;
}

const Func *read_func(Arena *arena, const char *text, Diags *diags)
{
    Diags own = {.arena = arena};
    const Func *func = read_first_func(arena, source_of_text(arena, text), diags ? diags : &own);
    assert(!own.list.count); /* the text was our own */
    return func;
}
