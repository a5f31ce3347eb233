/* Counters and buffers are made anew; a counter that stands in a value is cast back. */
#include "passes/rewrite/index_types.h"

#include "ir/allocations.h"
#include "ir/fold.h"
#include "ir/visit.h"

typedef struct {
    Rewriter base;
    DType type;
    Map counters; /* by old loop variable or axis */
    Map buffers;
    Claims *successors;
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

/* The shape of `buffer`, or indices into it. Those of a scalar are never written out, so they read
 * back as they were. */
static Exprs retype_list(Retyper *t, const Buffer *buffer, Exprs indices)
{
    if (buffer->is_scalar)
        return indices;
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
        return expr_load(r->arena, current_buffer(r, e->buffer),
                         retype_list(t, e->buffer, e->args));
    if (e->kind == EXPR_BINARY && op_is_comparison(e->op) && is_wide_signed(e->a->dtype) &&
        !expr_reads_memory(e))
        return expr_binary(r->arena, e->op, retype_index(t, e->a), retype_index(t, e->b));
    return expr_map(r, e);
}

static const Expr *renew_counter(Retyper *t, const Expr *old)
{
    Arena *arena = t->base.arena;
    const Expr *counter = expr_var(arena, old->name, t->type);
    map_put(arena, &t->counters, old, counter);
    if (t->successors)
        PUSH(arena, *t->successors, (Claim){old, expr_convert(arena, old->dtype, counter)});
    return counter;
}

/* Its declaration may mention a counter. One that defines sizes or an offset gives them the type of
 * its shape, so that must stay. */
static const Buffer *redeclare(Retyper *t, const Buffer *buffer, bool defines_vars)
{
    Arena *arena = t->base.arena;
    Buffer fields = *buffer;
    fields.shape =
        defines_vars ? exprs_map(&t->base, buffer->shape) : retype_list(t, buffer, buffer->shape);
    fields.strides = exprs_map(&t->base, buffer->strides);
    fields.elem_offset = rewrite_expr(&t->base, buffer->elem_offset);
    fields.data = rewrite_expr(&t->base, buffer->data);
    if (exprs_equal(fields.shape, buffer->shape) && exprs_equal(fields.strides, buffer->strides) &&
        fields.elem_offset == buffer->elem_offset && fields.data == buffer->data)
        return buffer;
    const Buffer *successor = buffer_new(arena, fields);
    map_put(arena, &t->buffers, buffer, successor);
    if (t->successors)
        PUSH(arena, *t->successors, (Claim){buffer, successor});
    return successor;
}

static Range retype_range(Retyper *t, Range range)
{
    return (Range){retype_index(t, range.min), retype_index(t, range.extent)};
}

static void retype_region(Retyper *t, Region *region)
{
    region->buffer = current_buffer(&t->base, region->buffer);
    if (region->buffer->is_scalar)
        return;
    UNSHARE(t->base.arena, region->ranges);
    EACH (d, region->ranges)
        region->ranges.items[d] = retype_range(t, region->ranges.items[d]);
}

static Regions retype_regions(Retyper *t, Regions regions)
{
    UNSHARE(t->base.arena, regions);
    EACH (i, regions)
        retype_region(t, &regions.items[i]);
    return regions;
}

static const Stmt *retype_block(Retyper *t, const Stmt *s)
{
    Arena *arena = t->base.arena;
    Block block = *s->block;
    block.predicate = retype_expr(&t->base, block.predicate);
    UNSHARE(arena, block.axes);
    EACH (i, block.axes) {
        Axis *axis = &block.axes.items[i];
        axis->domain = retype_range(t, axis->domain);
        axis->value = retype_index(t, axis->value);
        axis->var = renew_counter(t, axis->var);
    }
    block_settle_allocs(arena, &block);
    UNSHARE(arena, block.allocs);
    EACH (i, block.allocs) {
        const Expr *offset = block.allocs.items[i]->elem_offset;
        block.allocs.items[i] =
            redeclare(t, block.allocs.items[i], offset && offset->kind == EXPR_VAR);
    }
    UNSHARE(arena, block.matches);
    EACH (i, block.matches) {
        Match *match = &block.matches.items[i];
        retype_region(t, &match->source);
        match->buffer = redeclare(t, match->buffer, true);
    }
    block.reads = retype_regions(t, block.reads);
    block.writes = retype_regions(t, block.writes);
    block.init = rewrite_stmt(&t->base, block.init);
    block.body = rewrite_stmt(&t->base, block.body);
    return stmt_with_block(arena, s, block);
}

static const Stmt *retype_loop(Retyper *t, const Stmt *s)
{
    Loop loop = s->loop;
    loop.min = retype_index(t, loop.min);
    loop.extent = retype_index(t, loop.extent);
    loop.step = loop.step ? retype_index(t, loop.step) : NULL;
    loop.var = renew_counter(t, loop.var);
    loop.body = rewrite_stmt(&t->base, loop.body);
    return stmt_with_loop(t->base.arena, s, loop);
}

static const Stmt *retype_stmt(Rewriter *r, const Stmt *s)
{
    Retyper *t = (Retyper *)r;
    if (s->kind == STMT_BLOCK)
        return retype_block(t, s);
    if (s->kind == STMT_FOR)
        return retype_loop(t, s);
    if (s->kind == STMT_ALLOC || s->kind == STMT_DECL)
        redeclare(t, s->buffer, false);
    if (s->kind != STMT_STORE)
        return stmt_map(r, s);
    Stmt copy = *s;
    copy.store.buffer = current_buffer(r, s->store.buffer);
    copy.store.indices = retype_list(t, s->store.buffer, s->store.indices);
    copy.store.value = retype_expr(r, s->store.value);
    return stmt_new(r->arena, copy);
}

static Retyper retyper_new(Arena *arena, DType type, Claims *successors)
{
    return (Retyper){
        {arena, retype_stmt, retype_expr, current_buffer}, type, .successors = successors};
}

const Expr *index_in_type(Arena *arena, const Expr *index, DType type)
{
    Retyper t = retyper_new(arena, type, NULL);
    return retype_index(&t, index);
}

const Stmt *with_index_type(Arena *arena, const Stmt *body, DType type, Claims *successors)
{
    Retyper t = retyper_new(arena, type, successors);
    return retype_stmt(&t.base, body);
}
