/* Axes give way to their values, a predicate to an `if`, and an access through a match-buffer to
 * one of its source. A block remains only to hold the matches whose address or layout is used.
 * Loops lose their steps. */
#include "passes/lower/passes.h"

#include "ir/analysis/views.h"

/* A larger value keeps its name, so that a chain of lets cannot double at each link. */
enum { LARGEST_INLINED = 64 };

typedef struct {
    Rewriter base;
    Lowering *l;
    Map values;  /* by variable */
    Map buffers; /* those whose declarations changed */
    Views windows;
} Dissolver;

static const Buffer *current_buffer(Rewriter *r, const Buffer *buffer)
{
    const Buffer *other = map_get(&((Dissolver *)r)->buffers, buffer);
    return other ? other : buffer;
}

static const Expr *dissolve_expr(Rewriter *r, const Expr *e)
{
    Dissolver *d = (Dissolver *)r;
    if (e->kind == EXPR_VAR)
        return map_get(&d->values, e) ? map_get(&d->values, e) : e;
    if (expr_is_call(e, BUILTIN_LIKELY) || expr_is_call(e, BUILTIN_THREAD_INVARIANT) ||
        expr_is_call(e, BUILTIN_IGNORE_LOOP_PARTITION))
        return dissolve_expr(r, e->args.items[0]);
    if (expr_is_call(e, BUILTIN_UNDEF))
        return expr_constant(r->arena, e->dtype, 0);
    e = expr_map(r, e);
    if (e->kind != EXPR_LOAD || !views_find(d->windows, e->buffer))
        return e;
    const Buffer *source = e->buffer;
    Exprs indices = e->args;
    views_resolve(r->arena, d->windows, &source, &indices);
    return expr_load(r->arena, source, indices);
}

/* What reads memory must be evaluated where it stands. */
static const Expr *fixed(Dissolver *d, const char *name, const Expr *value, Stmts *parts)
{
    Arena *arena = d->base.arena;
    if (!expr_reads_memory(value))
        return value;
    const Expr *var = expr_var(arena, name, value->dtype);
    PUSH(arena, *parts, stmt_bind(arena, var, value));
    return var;
}

static void define(Dissolver *d, const Expr *var, const Expr *value)
{
    map_put(d->base.arena, &d->values, var, expr_convert(d->base.arena, var->dtype, value));
}

static void redeclare(Dissolver *d, const Buffer *buffer)
{
    Buffer fields = *buffer;
    fields.shape = exprs_map(&d->base, buffer->shape);
    fields.strides = exprs_map(&d->base, buffer->strides);
    fields.elem_offset = rewrite_expr(&d->base, buffer->elem_offset);
    fields.data = rewrite_expr(&d->base, buffer->data);
    if (fields.shape.items != buffer->shape.items ||
        fields.strides.items != buffer->strides.items ||
        fields.elem_offset != buffer->elem_offset || fields.data != buffer->data)
        map_put(d->base.arena, &d->buffers, buffer, buffer_new(d->base.arena, fields));
}

static bool uses_layout(const Stmt *body, const Buffer *view)
{
    Exprs layout = view->strides;
    bool is_used = stmt_takes_address(body, view);
    EACH (i, layout)
        is_used |= layout.items[i]->kind == EXPR_VAR && stmt_uses(body, layout.items[i]);
    const Expr *const others[] = {view->elem_offset, view->data};
    for (int i = 0; i < COUNT_OF(others); i++)
        is_used |= others[i] && others[i]->kind == EXPR_VAR && stmt_uses(body, others[i]);
    return is_used;
}

/* Its source is a buffer of its own, never another match. */
static Match enter_match(Dissolver *d, const Stmt *block, Match match, Stmts *parts)
{
    Arena *arena = d->base.arena;
    Region source = region_map(&d->base, match.source);
    const int skipped = source.ranges.count - match.buffer->shape.count;
    if (!dtype_equal(match.buffer->dtype, source.buffer->dtype))
        lowering_fail(d->l, block, "%s matches a buffer of another type", match.buffer->name);
    Exprs corner = {0};
    EACH (i, source.ranges) {
        const Expr *min = fixed(d, "start", source.ranges.items[i].min, parts);
        PUSH(arena, corner, min);
        const Expr *size = i < skipped ? NULL : match.buffer->shape.items[i - skipped];
        if (size && size->kind == EXPR_VAR && !map_get(&d->values, size) &&
            exprs_find(func_symbols(arena, &d->l->func), size) < 0 &&
            !expr_uses(source.ranges.items[i].extent, size))
            define(d, size, fixed(d, size->name, source.ranges.items[i].extent, parts));
    }
    const Ranges window = source.ranges;
    views_resolve(arena, d->windows, &source.buffer, &corner);
    source.ranges = (Ranges){0};
    EACH (i, corner) {
        const int own = i - (corner.count - window.count);
        const Expr *min = corner.items[i];
        PUSH(
            arena, source.ranges,
            (Range){min, own < 0 ? expr_constant(arena, min->dtype, 1) : window.items[own].extent});
    }
    redeclare(d, match.buffer);
    match = (Match){current_buffer(&d->base, match.buffer), source};
    PUSH(arena, d->windows, (View){match.buffer, source});
    return match;
}

static const Stmt *dissolve_block(Dissolver *d, const Stmt *s)
{
    Arena *arena = d->base.arena;
    const Block *block = s->block;
    const Expr *predicate = dissolve_expr(&d->base, block->predicate);
    const int windows = d->windows.count;
    Stmts parts = {0};
    EACH (i, block->axes) {
        const Axis axis = block->axes.items[i];
        define(d, axis.var, fixed(d, axis.var->name, dissolve_expr(&d->base, axis.value), &parts));
    }
    Matches all = {0}, kept = {0};
    EACH (i, block->matches) {
        const Match match = enter_match(d, s, block->matches.items[i], &parts);
        PUSH(arena, all, match);
    }
    const Stmt *body = rewrite_stmt(&d->base, block->body);
    TRUNCATE(d->windows, windows);
    if (!body)
        return NULL;
    EACH (i, all)
        if (uses_layout(body, all.items[i].buffer))
            PUSH(arena, kept, all.items[i]);
    if (kept.count)
        body = stmt_with_block(arena, s,
                               (Block){block->name, .matches = kept, .body = body,
                                       .predicate = expr_bool(arena, true)});
    PUSH(arena, parts, body);
    body = stmt_seq(arena, parts);
    return expr_is_int(predicate, 1) ? body : stmt_if(arena, predicate, body, NULL);
}

static const Stmt *dissolve_loop(Dissolver *d, const Stmt *s)
{
    Arena *arena = d->base.arena;
    Stmts parts = {0};
    Loop loop = s->loop;
    if (loop.kind == LOOP_THREAD && (!is_for_gpu(d->l) || loop.axis > VTHREAD))
        lowering_fail(d->l, s, "this loop is bound to %s, and %s has no such threads", loop.thread,
                      language_name(d->l->options.language));
    loop.min = fixed(d, "start", dissolve_expr(&d->base, loop.min), &parts);
    loop.extent = fixed(d, "count", dissolve_expr(&d->base, loop.extent), &parts);
    if (loop.step) {
        const Expr *step = fixed(d, "step", dissolve_expr(&d->base, loop.step), &parts);
        loop.var = expr_var_with_suffix(arena, loop.var, "");
        define(d, s->loop.var, expr_add(arena, expr_mul(arena, loop.var, step), loop.min));
        loop.min = expr_constant(arena, loop.var->dtype, 0);
        loop.extent = expr_ceildiv(arena, loop.extent, step);
        loop.step = NULL;
    }
    loop.body = rewrite_stmt(&d->base, loop.body);
    if (!loop.body)
        return NULL;
    Stmt copy = *s;
    copy.kind = STMT_FOR;
    PUSH(arena, parts, stmt_with_loop(arena, &copy, loop));
    return stmt_seq(arena, parts);
}

static bool is_hint(const Stmt *s)
{
    return s->kind == STMT_EVALUATE && s->value->kind == EXPR_CALL &&
           builtins[s->value->builtin].effect == EFFECT_HINT;
}

static const Stmt *dissolve_stmt(Rewriter *r, const Stmt *s)
{
    Dissolver *d = (Dissolver *)r;
    if (s->kind == STMT_BLOCK)
        return dissolve_block(d, s);
    if (s->kind == STMT_FOR || s->kind == STMT_LAUNCH)
        return dissolve_loop(d, s);
    if (is_empty(s) || is_hint(s))
        return NULL;
    if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
        redeclare(d, s->buffer);
    s = stmt_map(r, s);
    if (s && s->kind == STMT_BIND && dtype_is_index(s->bind.var->dtype) &&
        !expr_reads_memory(s->bind.value) && s->bind.value->size <= LARGEST_INLINED) {
        define(d, s->bind.var, s->bind.value);
        return NULL;
    }
    if (!s || s->kind != STMT_STORE || !views_find(d->windows, s->store.buffer))
        return s;
    Stmt copy = *s;
    views_resolve(r->arena, d->windows, &copy.store.buffer, &copy.store.indices);
    return stmt_new(r->arena, copy);
}

const Stmt *dissolve_blocks(Lowering *l, const Stmt *body)
{
    Dissolver d = {{l->arena, dissolve_stmt, dissolve_expr, current_buffer}, .l = l};
    return dissolve_stmt(&d.base, body);
}
