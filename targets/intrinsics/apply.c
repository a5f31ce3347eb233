/* An intrinsic's function as the body of a block, and the way back from such a block. */
#include "ir/base/map.h"
#include "ir/equal.h"
#include "ir/fold.h"
#include "ir/visit.h"
#include "targets/intrinsics/intrinsics.h"

/* Gives indices, loops, axes and the buffers' sizes the type `index`; values keep theirs. */
typedef struct {
    Rewriter base;
    DType index;
    Map replaced; /* variables and buffers */
} Widening;

static const Expr *widen_var(Widening *w, const Expr *var)
{
    const Expr *wide = map_get(&w->replaced, var);
    if (!wide) {
        wide = expr_var(w->base.arena, var->name, w->index);
        map_put(w->base.arena, &w->replaced, var, wide);
    }
    return wide;
}

static const Expr *widen_index(Widening *w, const Expr *e)
{
    Arena *arena = w->base.arena;
    if (e->kind == EXPR_RAMP)
        return expr_ramp(arena, widen_index(w, e->a), widen_index(w, e->b), e->c);
    e = rewrite_expr(&w->base, e);
    return expr_convert(arena, dtype_with_lanes(w->index, e->dtype.lanes), e);
}

static Exprs widen_indices(Widening *w, Exprs indices)
{
    Exprs wide = {0};
    EACH (i, indices)
        PUSH(w->base.arena, wide, widen_index(w, indices.items[i]));
    return wide;
}

static Range widen_range(Widening *w, Range range)
{
    return (Range){widen_index(w, range.min), widen_index(w, range.extent)};
}

static const Buffer *widened_buffer(Rewriter *r, const Buffer *buffer)
{
    const Buffer *wide = map_get(&((Widening *)r)->replaced, buffer);
    return wide ? wide : buffer;
}

static const Buffer *widen_buffer(Widening *w, const Buffer *buffer)
{
    Buffer wide = *buffer;
    wide.is_scalar = false;
    EACH (i, buffer->strides)
        if (buffer->strides.items[i]->kind == EXPR_VAR)
            widen_var(w, buffer->strides.items[i]);
    if (buffer->elem_offset && buffer->elem_offset->kind == EXPR_VAR)
        widen_var(w, buffer->elem_offset);
    wide.shape = widen_indices(w, buffer->shape);
    wide.strides = widen_indices(w, buffer->strides);
    wide.elem_offset = buffer->elem_offset ? widen_index(w, buffer->elem_offset) : NULL;
    const Buffer *result = buffer_new(w->base.arena, wide);
    map_put(w->base.arena, &w->replaced, buffer, result);
    return result;
}

static const Expr *widen_expr(Rewriter *r, const Expr *e)
{
    Widening *w = (Widening *)r;
    const Expr *wide = e->kind == EXPR_VAR ? map_get(&w->replaced, e) : NULL;
    if (wide)
        return wide;
    if (e->kind == EXPR_LOAD && map_get(&w->replaced, e->buffer))
        return expr_load(r->arena, widened_buffer(r, e->buffer), widen_indices(w, e->args));
    return expr_map(r, e);
}

static Regions widen_regions(Widening *w, Regions regions)
{
    Regions wide = {0};
    EACH (i, regions) {
        Region region = {widened_buffer(&w->base, regions.items[i].buffer), {0}};
        EACH (j, regions.items[i].ranges)
            PUSH(w->base.arena, region.ranges, widen_range(w, regions.items[i].ranges.items[j]));
        PUSH(w->base.arena, wide, region);
    }
    return wide;
}

static const Stmt *widen_block(Widening *w, const Stmt *s)
{
    Axes axes = {0};
    EACH (i, s->block->axes) {
        const Axis *axis = &s->block->axes.items[i];
        PUSH(w->base.arena, axes,
             (Axis){widen_var(w, axis->var), axis->kind, widen_range(w, axis->domain),
                    widen_index(w, axis->value)});
    }
    Block block = *stmt_map(&w->base, s)->block;
    block.axes = axes;
    block.reads = widen_regions(w, s->block->reads);
    block.writes = widen_regions(w, s->block->writes);
    return stmt_with_block(w->base.arena, s, block);
}

static const Stmt *widen_stmt(Rewriter *r, const Stmt *s)
{
    Widening *w = (Widening *)r;
    if (s->kind == STMT_BLOCK)
        return widen_block(w, s);
    if (s->kind == STMT_ALLOC)
        widen_buffer(w, s->buffer);
    if (s->kind == STMT_FOR) {
        Loop loop = s->loop;
        loop.var = widen_var(w, loop.var);
        loop.min = widen_index(w, loop.min);
        loop.extent = widen_index(w, loop.extent);
        loop.step = loop.step ? widen_index(w, loop.step) : NULL;
        loop.body = rewrite_stmt(r, loop.body);
        return stmt_with_loop(r->arena, s, loop);
    }
    if (s->kind == STMT_BIND) {
        Stmt bind = *s;
        bind.bind.value =
            expr_convert(r->arena, s->bind.var->dtype, rewrite_expr(r, s->bind.value));
        return stmt_new(r->arena, bind);
    }
    if (s->kind != STMT_STORE)
        return stmt_map(r, s);
    const Buffer *buffer = widened_buffer(r, s->store.buffer);
    return stmt_store(
        r->arena, buffer,
        buffer != s->store.buffer ? widen_indices(w, s->store.indices)
                                  : exprs_map(r, s->store.indices),
        expr_convert(r->arena, s->store.value->dtype, rewrite_expr(r, s->store.value)));
}

/* Statements of an intrinsic have no place in the source of the function that they join. */
static const Stmt *detach(Rewriter *r, const Stmt *s)
{
    Stmt copy = *stmt_map(r, s);
    copy.offset = 0;
    return stmt_new(r->arena, copy);
}

const Stmt *intrinsic_apply(Arena *arena, const Func *func, Regions operands, const Stmt *block)
{
    Widening w = {{arena, widen_stmt, widen_expr, widened_buffer}, DT_INT32, {0}};
    EACH (i, operands)
        EACH (j, operands.items[i].ranges)
            w.index = dtype_common(w.index, operands.items[i].ranges.items[j].min->dtype);
    const bool widens = !dtype_equal(w.index, DT_INT32);

    Block result = *block->block;
    result.matches = (Matches){0};
    EACH (i, operands) {
        const Buffer *parameter = func->params.items[i].buffer;
        PUSH(arena, result.matches,
             (Match){widens ? widen_buffer(&w, parameter) : parameter, operands.items[i]});
    }
    const Stmt *root = widens ? rewrite_stmt(&w.base, func->body) : func->body;
    PUSH_ALL(arena, result.matches, root->block->matches);
    result.allocs = root->block->allocs;
    result.body = detach(&(Rewriter){arena, .stmt = detach}, root->block->body);

    Attrs annotations = block->annotations;
    EACH (i, root->annotations)
        if (!attrs_find(annotations, root->annotations.items[i].key))
            PUSH(arena, annotations, root->annotations.items[i]);
    return stmt_with_annotations(arena, stmt_with_block(arena, block, result), annotations);
}

typedef struct {
    Rewriter base;
    const Intrinsics *own;
    Strings names;
    LIST_OF(const Func *) known; /* their implementations, once a block has matches */
} Describing;

static bool could_be(const Func *impl, Matches matches)
{
    if (impl->params.count + impl->body->block->matches.count != matches.count)
        return false;
    EACH (i, impl->params) {
        const Buffer *a = impl->params.items[i].buffer, *b = matches.items[i].buffer;
        if (!dtype_equal(a->dtype, b->dtype) || !scope_equal(a->scope, b->scope))
            return false;
    }
    return true;
}

static const Stmt *describe(Rewriter *r, const Stmt *s)
{
    Describing *d = (Describing *)r;
    if (!(s->holds & HAS_BLOCK))
        return s;
    if (s->kind != STMT_BLOCK || !s->block->matches.count)
        return stmt_map(r, s);
    if (!d->known.count) {
        d->names = d->names.count ? d->names : intrinsic_names(r->arena, d->own);
        EACH (i, d->names)
            PUSH(r->arena, d->known, intrinsic_implementation(r->arena, d->own, d->names.items[i]));
    }
    EACH (i, d->known) {
        const Func *impl = d->known.items[i];
        if (!could_be(impl, s->block->matches))
            continue;
        Regions operands = {0};
        EACH (j, impl->params)
            PUSH(r->arena, operands, s->block->matches.items[j].source);
        const Func tensorized = {.body = intrinsic_apply(r->arena, impl, operands, s)};
        if (func_equal(r->arena, &(Func){.body = s}, &tensorized))
            return intrinsic_apply(r->arena, intrinsic_meaning(r->arena, d->own, d->names.items[i]),
                                   operands, s);
    }
    return stmt_map(r, s);
}

const Func *intrinsics_describe(Arena *arena, const Intrinsics *own, const Func *func)
{
    Describing d = {{arena, .stmt = describe}, own, .names = {0}};
    return func_with_body(arena, func, rewrite_stmt(&d.base, func->body));
}

const Func *intrinsics_describe_named(Arena *arena, const Intrinsics *own, Strings names,
                                      const Func *func)
{
    Describing d = {{arena, .stmt = describe}, own, .names = names};
    return names.count ? func_with_body(arena, func, rewrite_stmt(&d.base, func->body)) : func;
}
