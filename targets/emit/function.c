/* One function: its signature and its body. */
#include "targets/emit/printer.h"

#include "ir/visit.h"

void c_refuse(CPrinter *p, const char *format, ...)
{
    Unit *unit = p->unit;
    if (unit->has_failed)
        return;
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(p->arena, format, args);
    va_end(args);
    const Func *func = unit->emitted->lowered;
    diag_add(unit->diags, DIAG_REFUSED, "inexpressible", stmt_span(func, unit->at), "%s", message)
        ->function = func->name;
    unit->has_failed = true;
}

CPrinter printer_beside(const CPrinter *p)
{
    return (CPrinter){p->arena, p->unit, {.arena = p->arena}, p->language, .indent = 1};
}

const char *wrapped_list(Arena *arena, const char *start, Strings items)
{
    enum { LONGEST_LINE = 100 };
    Text text = {.arena = arena};
    text_printf(&text, "%s(%s", start, items.count ? "" : "void");
    size_t line_start = 0;
    EACH (i, items) {
        const bool wraps = text.length - line_start + strlen(items.items[i]) + 3 > LONGEST_LINE;
        text_add(&text, !i ? "" : wraps ? "," : ", ");
        line_start = wraps ? text.length + 1 : line_start;
        if (wraps)
            text_printf(&text, "\n%*s", (int)strspn(start, " ") + 4, "");
        text_add(&text, items.items[i]);
    }
    text_add(&text, ")");
    return text_string(&text);
}

void start_line(CPrinter *p)
{
    for (int i = 0; i < p->indent; i++)
        put(p, "    ");
}

void put_line(CPrinter *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    start_line(p);
    put(p, arena_vprintf(p->arena, format, args));
    put(p, "\n");
    va_end(args);
}

typedef struct {
    Visitor base;
    Arena *arena;
    BufferUses uses;
} UseFinder;

static void find_uses_in_expr(Visitor *v, const Expr *e)
{
    UseFinder *f = (UseFinder *)v;
    const Expr *cell = expr_is_call(e, BUILTIN_ADDRESS_OF) ? e->args.items[0] : e;
    if (e->kind == EXPR_LOAD || e->kind == EXPR_DATA)
        map_put(f->arena, &f->uses.read, e->buffer, e);
    if (e->kind == EXPR_DATA || (cell != e && cell->kind == EXPR_LOAD))
        map_put(f->arena, &f->uses.written, cell->buffer, e);
    if (e->holds & (HAS_LOAD | HAS_DATA) && !expr_is_prefetch(e))
        expr_walk(v, e);
}

static void find_uses(Visitor *v, const Stmt *s)
{
    UseFinder *f = (UseFinder *)v;
    if (s->kind == STMT_STORE)
        map_put(f->arena, &f->uses.written, s->store.buffer, s);
    if (s->kind == STMT_DECL)
        find_uses_in_expr(v, s->buffer->data);
    stmt_walk(v, s);
}

BufferUses buffer_uses(Arena *arena, const Func *lowered)
{
    return buffer_uses_in(arena, lowered->body);
}

BufferUses buffer_uses_in(Arena *arena, const Stmt *s)
{
    UseFinder f = {{find_uses, find_uses_in_expr}, .arena = arena};
    find_uses(&f.base, s);
    return f.uses;
}

/* A header has no `restrict`, which C++ lacks. */
static const char *signature(CPrinter *p, const BufferUses *uses, const char *qualifier)
{
    const Func *func = p->unit->emitted->lowered;
    Strings params = {0};
    if (p->is_host)
        PUSH(p->arena, params,
             arena_printf(p->arena, "%s %s", queue_type(p->unit->emitted->language), p->queue));
    EACH (i, func->params) {
        const Buffer *buffer = func->params.items[i].buffer;
        const Expr *var = func->params.items[i].var;
        const char *type = c_type(p, buffer ? buffer->dtype : var->dtype);
        if (var && var->dtype.lanes != 1)
            c_refuse(p, "the parameter %s is a vector", var->name);
        const bool is_written = buffer && map_get(&uses->written, buffer);
        PUSH(p->arena, params,
             buffer && p->is_host ? text_concat(p->arena, device_pointer(p, buffer, is_written),
                                                name_of(p, buffer)->text)
             : buffer ? arena_printf(p->arena, "%s%s *%s%s", is_written ? "" : "const ", type,
                                     qualifier, name_of(p, buffer)->text)
                      : arena_printf(p->arena, "%s%s%s", type, strchr(type, '*') ? "" : " ",
                                     name_of(p, var)->text));
    }
    if (p->result)
        PUSH(p->arena, params,
             arena_printf(p->arena, "%s *%s", c_type(p, func->result), p->result));
    return wrapped_list(p->arena, text_concat(p->arena, "int ", p->unit->emitted->symbol), params);
}

static void declare_params(CPrinter *p, const Func *func)
{
    const Strings callees = func_callees(p->arena, func);
    p->unit->emitted->calls_others = callees.count > 0;
    EACH (i, callees) {
        const Emitted *callee = map_get_text(p->unit->callees, callees.items[i]);
        if (callee && !map_get_text(&p->by_text, callee->symbol))
            declare_name(p, NULL, callee->symbol);
    }
    EACH (i, func->params) {
        const Param param = func->params.items[i];
        if (param.buffer)
            declare_name(p, param.buffer, param.buffer->name)->is_written = true;
        else
            declare_name(p, param.var, param.var->name);
    }
    if (p->is_host)
        p->queue = declare_name(p, &p->queue, p->language == LANG_CUDA ? "stream" : "queue")->text;
    if (func->result.code != TYPE_VOID)
        p->result = declare_name(p, &p->result, "result")->text;
}

bool emit_func(Arena *arena, Emitted *func, const Map *by_name, Diags *diags)
{
    Unit unit = {func, by_name, diags, .program.arena = arena};
    CPrinter p = {arena,
                  &unit,
                  {.arena = arena},
                  func->language == LANG_CUDA ? LANG_CUDA : LANG_C,
                  func->language != LANG_C,
                  .indent = 1};
    const BufferUses uses = buffer_uses(arena, func->lowered);
    declare_params(&p, func->lowered);
    func->declarations = text_concat(arena, signature(&p, &uses, ""), ";\n");
    PUT(&p, "%s\n{\n", signature(&p, &uses, "restrict "));
    (p.is_host ? put_host_prologue : put_workspace)(&p, func->lowered);
    put_statement(&p, func->lowered->body);
    put_unused_names(&p, 0);
    put(&p, LAST(stmt_parts(arena, func->lowered->body))->kind == STMT_RETURN
                ? "}\n"
                : "    return 0;\n}\n");
    if (p.memoized) {
        const char *cache = cache_name(&p);
        const char *evict = arena_printf(arena, "void %s_evict(int64_t key)", func->symbol);
        add_piece(&p, cache, arena_printf(arena, "\nstatic Cache %s;\n", cache));
        PUT(&p,
            "\n%s\n{\n    tirsched_lock(&%s);\n    tirsched_trim(&%s, &key);\n    "
            "tirsched_unlock(&%s);\n}\n",
            evict, cache, cache, cache);
        func->declarations = arena_printf(arena, "%s%s;\n", func->declarations, evict);
    }
    if (unit.program.length)
        add_program(&p);
    func->code = text_string(&p.out);
    return !unit.has_failed;
}
