/* An item is a line at the margin of the file or of a module's class, with its decorators and with
 * all the lines that are indented under it; but a kernel among those is an item too. */
#include "parser/lines.h"
#include "parser/module/module.h"
#include "parser/syntax.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Module *module;
    Line line;         /* the next line of code; blank at the end of the source */
    uint32_t consumed; /* where the last item ends */
    int depth;
    bool failed;
} Splitter;

static Span code_of(const Splitter *s, Line line)
{
    return line_code(s->module->source, line);
}

static void fail(Splitter *s, uint32_t offset, const char *message)
{
    const Source *source = s->module->source;
    const char *colour = strstr(source->text, "\x1b[");
    if (!s->failed)
        diag_add(s->diags, DIAG_BAD_INPUT, "syntax",
                 (Span){source, colour ? (uint32_t)(colour - source->text) : offset, 1}, "%s",
                 colour ? COLOUR_CODES : message);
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
        if (!item->is_nested &&
            span_starts_with_word(last_name(span_skip_blanks(span_from(rest, 1))), "TypeVar"))
            item->kind = ITEM_TYPE_VAR;
    } else if (s->module->items.count && LAST(s->module->items).kind == ITEM_PRIM_FUNC &&
               is_stray_statement(head) && !item->is_nested) {
        item->is_suspect = true;
        if (item->in_class || span_starts_with(head, "T.") || span_find(head, " T.") >= 0)
            fail(s, head.offset, STRAY_STATEMENT);
    }
}

static void read_item(Splitter *s, ModuleItem item);

static void add_item(Splitter *s, ModuleItem item, uint32_t start, uint32_t end)
{
    item.gap = (Span){s->module->source, s->consumed, start - s->consumed};
    item.span = (Span){s->module->source, start, end - start};
    s->consumed = end;
    PUSH(s->arena, s->module->items, item);
}

static void read_members(Splitter *s, ModuleItem class)
{
    s->module->has_class = true;
    if ((!has_line(s) || s->line.indent <= class.indent) && span_find(class.span, "pass") < 0)
        fail(s, class.span.offset, "this class has no body");
    const int indent = s->line.indent;
    while (has_line(s) && s->line.indent > class.indent) {
        if (s->line.indent != indent)
            fail(s, s->line.code, "this line's indentation matches no enclosing block");
        read_item(s, (ModuleItem){
                         .in_class = true, .class_name = class.name, .is_nested = class.is_nested});
    }
}

static bool opens_tvmscript(const Splitter *s)
{
    Diags ignored = {.arena = s->arena};
    Splitter ahead = *s;
    ahead.diags = &ignored;
    return read_decorators(&ahead) != ITEM_VERBATIM && s->depth < MAX_INDENT_DEPTH;
}

/* The lines under a head of other Python, which has just been passed. */
static void read_python(Splitter *s, ModuleItem item, uint32_t start, uint32_t end)
{
    const int margin = item.indent;
    while (has_line(s) && s->line.indent > margin) {
        if (s->module->source->text[s->line.code] != '@' || !opens_tvmscript(s)) {
            start = end > start ? start : s->line.start;
            end = advance(s, margin);
            continue;
        }
        item.holds_nested = true;
        if (end > start)
            add_item(s, item, start, end);
        read_item(s, (ModuleItem){.is_nested = true});
        item = (ModuleItem){ITEM_VERBATIM, .indent = s->line.indent, .is_nested = true};
        start = end = 0;
    }
    if (end > start)
        add_item(s, item, start, end);
}

/* `item` says where it stands. */
static void read_item(Splitter *s, ModuleItem item)
{
    const Line first = s->line;
    item.indent = first.indent;
    item.kind = read_decorators(s);
    if (!has_line(s))
        return;
    classify(s, code_of(s, s->line), &item);
    if (item.kind == ITEM_CLASS && item.in_class)
        fail(s, first.code, "a module cannot hold another");

    if (item.kind == ITEM_PRIM_FUNC && !item.is_nested) { /* whose brackets the parser will check */
        const uint32_t body_end = end_before_decorator(s->module->source, s->line.end, item.indent);
        s->line.end = body_end ? body_end : s->line.end;
    }
    uint32_t end = advance(s, item.kind == ITEM_CLASS ? INT32_MAX : item.indent);
    while (item.kind == ITEM_PRIM_FUNC && has_line(s) && s->line.indent > item.indent)
        end = advance(s, item.indent);
    s->depth++;
    if (item.kind == ITEM_PRIM_FUNC || item.kind == ITEM_CLASS)
        add_item(s, item, first.start, end);
    else
        read_python(s, item, first.start, end);
    if (item.kind == ITEM_CLASS && !s->failed)
        read_members(s, LAST(s->module->items));
    s->depth--;
}

static void index_items(Splitter *s)
{
    EACH (i, s->module->items) {
        const ModuleItem *item = &s->module->items.items[i];
        if (item->in_class && item->name)
            map_put_text(
                s->arena, &s->module->members,
                text_concat(s->arena, text_concat(s->arena, item->class_name, "."), item->name),
                item);
        else if (item->kind == ITEM_TYPE_VAR || item->kind == ITEM_CLASS)
            map_put_text(s->arena, &s->module->globals, item->name, item);
    }
}

Module *module_split(Arena *arena, const Source *source, Diags *diags)
{
    Splitter s = {.arena = arena, .diags = diags, .module = NEW(arena, Module)};
    s.module->source = source;
    advance(&s, INT32_MAX);
    const int margin = s.line.indent;
    while (has_line(&s)) {
        if (s.line.indent != margin)
            fail(&s, s.line.code, "this line's indentation matches no enclosing block");
        read_item(&s, (ModuleItem){0});
    }
    if (s.failed)
        return NULL;
    index_items(&s);
    s.module->tail = span_from(source_span(source), s.consumed);
    s.module->dialect = detect_dialect(s.module);
    return s.module;
}
