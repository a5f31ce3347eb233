/* Filling the padding of a buffer that transform_layout lays out.
 *
 * A nest that writes the buffer row by row is made to run over the new shape, and to store the pad
 * value where it meets padding. Otherwise a block of its own does that, after the last write. */
#include "ir/query.h"
#include "ir/subst.h"
#include "ir/visit.h"
#include "passes/primitives/transform_layout.h"
#include "passes/rewrite/edit.h"

typedef struct {
    Schedule *s;
    Arena *arena;
    Analyzer *an;
    const Relayout *change;
} Filler;

/* Loops over the new shape, and an axis for each. */
typedef struct {
    Domain loops;
    Axes axes;
    Exprs loop_vars, axis_vars;
} Sweep;

static Sweep new_sweep(const Filler *f)
{
    Arena *arena = f->arena;
    Sweep sweep = {0};
    EACH (i, f->change->buffer->shape) {
        const Range range = range_from_zero(arena, f->change->buffer->shape.items[i]);
        PUSH(arena, sweep.loop_vars,
             expr_var(arena, f->change->inverse->params.items[i]->name, range.extent->dtype));
        PUSH(arena, sweep.axis_vars,
             expr_var(arena, text_concat(arena, "v_", LAST(sweep.loop_vars)->name),
                      range.extent->dtype));
        PUSH(arena, sweep.loops, (VarRange){LAST(sweep.loop_vars), range});
        PUSH(arena, sweep.axes,
             (Axis){LAST(sweep.axis_vars), AXIS_SPATIAL, range, LAST(sweep.loop_vars)});
    }
    return sweep;
}

static const Expr *is_padding_at(const Filler *f, Exprs indices)
{
    const Subst at = subst_of(f->arena, f->change->inverse->params, indices);
    return expr_subst(f->arena, f->change->padding, &at);
}

static const Expr *pad_value_at(const Filler *f, Exprs indices)
{
    return index_map_apply(f->an, f->change->pad_value, indices).items[0];
}

static const Stmt *padding_nest(const Filler *f, bool is_assumed)
{
    Arena *arena = f->arena;
    const Buffer *buffer = f->change->buffer;
    const Sweep sweep = new_sweep(f);
    /* TVM starts these axes at an int32 zero whatever their type, and so prints them one by one. */
    EACH (i, sweep.axes)
        sweep.axes.items[i].domain.min = expr_int(arena, DT_INT32, 0);
    const Expr *value = pad_value_at(f, sweep.axis_vars);
    Block block = {.name = arena_printf(arena, "buffer_%s_%s", buffer->name,
                                        is_assumed ? "assumptions" : "padding"),
                   .axes = sweep.axes};
    if (is_assumed) {
        const Expr *holds =
            expr_or(arena, expr_not(arena, is_padding_at(f, sweep.axis_vars)),
                    expr_eq(arena, expr_load(arena, buffer, sweep.axis_vars), value));
        block.body = stmt_evaluate(arena, expr_call(arena, DT_BOOL, BUILTIN_ASSUME, EXPRS(holds)));
        PUSH(arena, block.reads, region_point(arena, buffer, sweep.axis_vars));
    } else {
        block.predicate = is_padding_at(f, sweep.loop_vars);
        block.body = stmt_store(arena, buffer, sweep.axis_vars, value);
        PUSH(arena, block.writes, region_point(arena, buffer, sweep.axis_vars));
    }
    return nest_loops(arena, sweep.loops, stmt_block(arena, block));
}

static bool writes_buffer(Arena *arena, const Stmt *s, const Buffer *buffer)
{
    if (!stmt_uses_buffer(s, buffer))
        return false;
    const Stmts stores = stmt_stores(arena, s), blocks = stmt_blocks(arena, s);
    EACH (i, stores)
        if (stores.items[i]->store.buffer == buffer)
            return true;
    EACH (i, blocks)
        if (regions_find(blocks.items[i]->block->writes, buffer) >= 0)
            return true;
    return false;
}

/* The inside of a nest with one loop for each dimension of the old buffer, as it is rewritten. */
typedef struct {
    Rewriter base;
    const Filler *filler;
    Sweep sweep;
    Exprs cell;     /* the variables that index the old buffer here */
    Exprs new_cell; /* and those that index the new one */
    Subst to_new;
    bool fits; /* nothing has been met that would go wrong in the padding */
} Widening;

static const Expr *check_loads(Rewriter *r, const Expr *e)
{
    Widening *w = (Widening *)r;
    if (e->kind == EXPR_LOAD && e->buffer == w->filler->change->old &&
        !exprs_equal(e->args, w->cell))
        w->fits = false;
    return expr_map(r, e);
}

static void enter_cell(Widening *w, Exprs cell, Exprs new_cell)
{
    const Exprs old_indices = index_map_apply(w->filler->an, w->filler->change->inverse, new_cell);
    EACH (i, cell)
        subst_add(w->base.arena, &w->to_new, cell.items[i], old_indices.items[i]);
    w->cell = cell;
    w->new_cell = new_cell;
}

static int axis_bound_to(const Block *block, const Expr *value)
{
    EACH (i, block->axes)
        if (block->axes.items[i].value == value)
            return i;
    return -1;
}

/* The axes that are bound to the nest's loops give way to one for each new dimension. */
static const Stmt *widen_block(Widening *w, const Stmt *s)
{
    Arena *arena = w->base.arena;
    const Exprs outer = w->cell, new_outer = w->new_cell;
    Block block = *s->block;
    const int first = axis_bound_to(&block, outer.items[0]);
    w->fits = w->fits && expr_is_int(block.predicate, 1) && !block.matches.count;
    if (first >= 0) {
        Exprs cell = {0};
        EACH (i, outer) {
            w->fits = w->fits && axis_bound_to(&block, outer.items[i]) == first + i &&
                      block.axes.items[first + i].kind == AXIS_SPATIAL;
            if (!w->fits)
                return s;
            PUSH(arena, cell, block.axes.items[first + i].var);
        }
        const Sweep own = new_sweep(w->filler);
        Axes axes = SLICE(Axes, block.axes, 0, first);
        EACH (i, own.axes) {
            PUSH(arena, axes, own.axes.items[i]);
            LAST(axes).value = new_outer.items[i];
        }
        PUSH_ALL(arena, axes, SLICE(Axes, block.axes, first + outer.count, block.axes.count));
        block.axes = axes;
        enter_cell(w, cell, own.axis_vars);
    }
    block.init = block.init ? rewrite_stmt(&w->base, block.init) : NULL;
    block.body = rewrite_stmt(&w->base, block.body);
    w->cell = outer;
    w->new_cell = new_outer;
    return stmt_with_block(arena, s, block);
}

static const Stmt *widen(Rewriter *r, const Stmt *s)
{
    Widening *w = (Widening *)r;
    const Filler *f = w->filler;
    if (s->kind == STMT_BLOCK)
        return widen_block(w, s);
    if (s->kind == STMT_SEQ || (s->kind == STMT_FOR && !(s->loop.extent->holds & ~HAS_DIVISION) &&
                                !expr_uses_any(s->loop.extent, w->cell)))
        return stmt_map(r, s);
    if (s->kind != STMT_STORE || s->store.buffer != f->change->old ||
        !exprs_equal(s->store.indices, w->cell)) {
        w->fits = false;
        return s;
    }
    Stmt copy = *s;
    copy.store.buffer = f->change->buffer;
    copy.store.indices = w->new_cell;
    copy.store.value =
        expr_if_then_else(r->arena, is_padding_at(f, w->new_cell), pad_value_at(f, w->new_cell),
                          rewrite_expr(r, s->store.value));
    return stmt_new(r->arena, copy);
}

/* NULL unless `nest` starts with a plain loop over each dimension, and stores only to that cell. */
static const Stmt *widen_nest(const Filler *f, const Stmt *nest)
{
    const Exprs shape = f->change->old->shape;
    Exprs cell = {0};
    EACH (i, shape) {
        if (nest->kind != STMT_FOR || nest->loop.kind != LOOP_SERIAL || nest->loop.step ||
            !expr_is_int(nest->loop.min, 0) ||
            !can_prove_equal(f->an, nest->loop.extent, shape.items[i]))
            return NULL;
        PUSH(f->arena, cell, nest->loop.var);
        nest = nest->loop.body;
    }
    Widening w = {.base = {.arena = f->arena, .stmt = widen, .expr = check_loads},
                  .filler = f,
                  .sweep = new_sweep(f),
                  .fits = true};
    enter_cell(&w, cell, w.sweep.loop_vars);
    const Stmt *inside = rewrite_stmt(&w.base, nest);
    return w.fits ? nest_loops(f->arena, w.sweep.loops, stmt_subst(f->arena, inside, &w.to_new))
                  : NULL;
}

typedef struct {
    Rewriter base;
    const Filler *filler;
    int widened;
} NestFinder;

static const Stmt *widen_nests(Rewriter *r, const Stmt *s)
{
    NestFinder *finder = (NestFinder *)r;
    const Buffer *old = finder->filler->change->old;
    if (!mentions_meet(s->mentions, old->mention) || s->kind == STMT_IF || s->kind == STMT_WHILE)
        return s;
    const Stmt *widened = s->kind == STMT_FOR ? widen_nest(finder->filler, s) : NULL;
    finder->widened += widened != NULL;
    return widened ? widened : stmt_map(r, s);
}

const Stmt *fill_padding(Schedule *s, const Relayout *change, const Stmt *body)
{
    Arena *arena = s->arena;
    const Filler f = {s, arena, analyzer_new(arena), change};
    const Stmts parts = stmt_parts(arena, body);
    int written = parts.count;
    while (written > 0 && !writes_buffer(arena, parts.items[written - 1], change->old))
        written--;
    if (written > 0) {
        NestFinder finder = {{.arena = arena, .stmt = widen_nests}, &f, 0};
        const Stmt *widened = rewrite_stmt(&finder.base, body);
        if (finder.widened)
            return widened;
    }
    Stmts filled = SLICE(Stmts, parts, 0, written);
    PUSH(arena, filled, padding_nest(&f, written == 0));
    PUSH_ALL(arena, filled, SLICE(Stmts, parts, written, parts.count));
    return stmt_seq(arena, filled);
}
