/* Loop counters, and the arithmetic of indices and guards, all get one type. Signed arithmetic is
 * trusted not to overflow, so its width changes no value. */
#include "passes/lower/passes.h"

typedef struct {
    Rewriter base;
    DType type;
    Map counters; /* by old loop variable */
    Map buffers;
} Retyper;

static bool is_wide_signed(DType dtype)
{
    return dtype_is_index(dtype) && dtype.bits >= 32;
}

static const Expr *retype_index(Retyper *t, const Expr *e)
{
    Arena *arena = t->base.arena;
    if (e->dtype.lanes > 1 && e->dtype.code == TYPE_INT && e->dtype.bits >= 32 &&
        expr_is_op(e, OP_ADD) && e->a->kind == EXPR_BROADCAST) { /* as a match adds its corner */
        const Expr *ramp = retype_index(t, e->b);
        if (ramp->kind == EXPR_RAMP && e->a->a->dtype.lanes == 1)
            return expr_ramp(arena, expr_add(arena, retype_index(t, e->a->a), ramp->a), ramp->b,
                             ramp->c);
    }
    if (e->kind == EXPR_CAST && e->a->kind == EXPR_RAMP && e->dtype.code == TYPE_INT &&
        e->dtype.bits >= e->a->dtype.bits)
        e = e->a;
    if (e->kind == EXPR_RAMP && e->a->dtype.code == TYPE_INT && e->a->dtype.bits >= 32)
        return expr_ramp(arena, retype_index(t, e->a), retype_index(t, e->b), e->c);
    if (e->kind == EXPR_VAR && map_get(&t->counters, e))
        return map_get(&t->counters, e);
    if (is_wide_signed(e->dtype) && e->kind == EXPR_BINARY && e->op <= OP_MAX)
        return expr_binary(arena, e->op, retype_index(t, e->a), retype_index(t, e->b));
    if (is_wide_signed(e->dtype) && e->kind == EXPR_CAST && is_wide_signed(e->a->dtype) &&
        (e->dtype.bits >= e->a->dtype.bits || !expr_reads_memory(e)))
        return retype_index(t, e->a);
    return expr_convert(arena, dtype_with_lanes(t->type, e->dtype.lanes),
                        rewrite_expr(&t->base, e));
}

static Exprs retype_list(Retyper *t, Exprs indices)
{
    UNSHARE(t->base.arena, indices);
    EACH (i, indices)
        indices.items[i] = retype_index(t, indices.items[i]);
    return indices;
}

static const Buffer *current_buffer(Rewriter *r, const Buffer *buffer)
{
    const Buffer *other = map_get(&((Retyper *)r)->buffers, buffer);
    return other ? other : buffer;
}

static const Expr *retype_expr(Rewriter *r, const Expr *e)
{
    Retyper *t = (Retyper *)r;
    if (e->kind == EXPR_VAR && map_get(&t->counters, e))
        return expr_convert(r->arena, e->dtype, map_get(&t->counters, e));
    if (e->kind == EXPR_LOAD)
        return expr_load(r->arena, current_buffer(r, e->buffer), retype_list(t, e->args));
    if (e->kind == EXPR_BINARY && op_is_comparison(e->op) && is_wide_signed(e->a->dtype) &&
        !expr_reads_memory(e))
        return expr_binary(r->arena, e->op, retype_index(t, e->a), retype_index(t, e->b));
    return expr_map(r, e);
}

/* Its declaration may mention a counter. */
static void redeclare(Retyper *t, const Buffer *buffer)
{
    Buffer fields = *buffer;
    fields.shape = retype_list(t, buffer->shape);
    fields.strides = exprs_map(&t->base, buffer->strides);
    fields.elem_offset = rewrite_expr(&t->base, buffer->elem_offset);
    fields.data = rewrite_expr(&t->base, buffer->data);
    map_put(t->base.arena, &t->buffers, buffer, buffer_new(t->base.arena, fields));
}

static Range retype_range(Retyper *t, Range range)
{
    return (Range){retype_index(t, range.min), retype_index(t, range.extent)};
}

static const Stmt *retype_matches(Retyper *t, const Stmt *s)
{
    Arena *arena = t->base.arena;
    Block block = *s->block;
    UNSHARE(arena, block.matches);
    EACH (i, block.matches) {
        Region *source = &block.matches.items[i].source;
        source->buffer = current_buffer(&t->base, source->buffer);
        UNSHARE(arena, source->ranges);
        EACH (d, source->ranges)
            source->ranges.items[d] = retype_range(t, source->ranges.items[d]);
    }
    block.body = rewrite_stmt(&t->base, block.body);
    return stmt_with_block(arena, s, block);
}

static const Stmt *retype_stmt(Rewriter *r, const Stmt *s)
{
    Retyper *t = (Retyper *)r;
    Stmt copy = *s;
    if (s->kind == STMT_BLOCK)
        return retype_matches(t, s);
    if (s->kind == STMT_FOR) {
        const Range range = retype_range(t, loop_range(s));
        copy.loop.var = expr_var(r->arena, s->loop.var->name, t->type);
        map_put(r->arena, &t->counters, s->loop.var, copy.loop.var);
        return loop_over(r->arena, &copy, range, rewrite_stmt(r, s->loop.body));
    }
    if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
        redeclare(t, s->buffer);
    if (s->kind != STMT_STORE)
        return stmt_map(r, s);
    copy.store.buffer = current_buffer(r, s->store.buffer);
    copy.store.indices = retype_list(t, s->store.indices);
    copy.store.value = retype_expr(r, s->store.value);
    return stmt_new(r->arena, copy);
}

static Retyper retyper_new(const Lowering *l)
{
    return (Retyper){{l->arena, retype_stmt, retype_expr, current_buffer}, .type = l->index_type};
}

const Expr *in_index_type(Lowering *l, const Expr *e)
{
    Retyper t = retyper_new(l);
    return retype_index(&t, e);
}

const Stmt *retype_indices(Lowering *l, const Stmt *body)
{
    Retyper t = retyper_new(l);
    return retype_stmt(&t.base, body);
}
