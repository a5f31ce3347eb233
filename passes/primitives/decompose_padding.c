/* decompose_padding: `P[v] = T.if_then_else(v in box, value, constant)` becomes a fill of all cells
 * with the constant, and then a store of the value over the box alone. */
#include "ir/query.h"
#include "passes/rewrite/copy_nest.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/nest.h"

typedef struct {
    const Stmt *store;
    const Expr *condition, *value, *constant;
    Ranges box; /* for each axis, where the condition holds */
} PadPattern;

/* Narrows `span` if `condition` says `var + c < d`, or the like, for c and d without axes. */
static bool narrow(Analyzer *an, const Expr *condition, const Expr *var, Exprs axes, Interval *span)
{
    Arena *arena = analyzer_arena(an);
    if (condition->kind != EXPR_BINARY || condition->op < OP_LT || condition->op > OP_GE ||
        !dtype_is_index(condition->a->dtype) || condition->holds & HAS_LOAD)
        return false;
    /* The condition is slack >= 0. */
    const bool is_less = condition->op == OP_LT || condition->op == OP_LE;
    const Expr *slack = is_less ? expr_sub(arena, condition->b, condition->a)
                                : expr_sub(arena, condition->a, condition->b);
    slack = expr_op_int(arena, OP_SUB, slack, condition->op == OP_LT || condition->op == OP_GT);
    const Expr *low = simplify(an, expr_sub(arena, var, slack)),
               *high = simplify(an, expr_add(arena, var, slack));
    if (!expr_uses_any(low, axes))
        span->min = simplify(an, expr_max(arena, span->min, low));
    else if (!expr_uses_any(high, axes))
        span->max = simplify(an, expr_min(arena, span->max, high));
    else
        return false;
    return true;
}

static Ranges find_box(Schedule *s, const Stmt *block, const Expr *condition)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s);
    const Exprs axes = block_vars(arena, block->block);
    Intervals spans = {0};
    EACH (i, axes)
        PUSH(arena, spans, interval_of_range(arena, block->block->axes.items[i].domain));
    Exprs conjuncts = {0};
    expr_conjuncts(arena, condition, &conjuncts);
    EACH (c, conjuncts) {
        bool narrowed = false;
        for (int i = 0; i < axes.count && !narrowed; i++)
            narrowed = expr_uses(conjuncts.items[c], axes.items[i]) &&
                       narrow(an, conjuncts.items[c], axes.items[i], axes, &spans.items[i]);
        if (!narrowed &&
            (conjuncts.items[c]->holds & HAS_LOAD || expr_uses_any(conjuncts.items[c], axes)))
            refuse(s, NODES(block),
                   "{0} is not a padding, since %s is not a bound on one of its axes",
                   expr_text(arena, conjuncts.items[c]));
    }
    /* The predicate narrows the box too, where it bounds a loop that is an axis. */
    Exprs guards = {0};
    expr_conjuncts(arena, block->block->predicate, &guards);
    EACH (c, guards)
        EACH (i, axes) {
            const Expr *value = block->block->axes.items[i].value;
            Exprs vars = {0};
            expr_collect_vars(arena, guards.items[c], &vars);
            if (vars.count == 1 && vars.items[0] == value)
                narrow(an, guards.items[c], value, vars, &spans.items[i]);
        }
    Ranges box = {0};
    EACH (i, spans) {
        PUSH(arena, box, interval_cover(an, spans.items[i], block->block->axes.items[i].domain));
        if (can_prove(an, expr_op_int(arena, OP_LE, LAST(box).extent, 0)))
            refuse(s, NODES(block), "the condition of {0} never holds");
    }
    return box;
}

static PadPattern match_padding(Schedule *s, const Stmt *block)
{
    const Stmt *store = block->block->body;
    if (store->kind != STMT_STORE || !expr_is_call(store->store.value, BUILTIN_IF_THEN_ELSE))
        refuse(s, NODES(block), "{0} is not a padding, which is one store of a T.if_then_else");
    const Exprs args = store->store.value->args;
    if (args.items[2]->kind != EXPR_INT && args.items[2]->kind != EXPR_FLOAT)
        refuse(s, NODES(block), "{0} pads with %s, which is not a constant",
               expr_text(s->arena, args.items[2]));
    if (can_prove(sch_analyzer_at(s, block), args.items[0]))
        refuse(s, NODES(block), "{0} pads nothing, since %s always holds",
               expr_text(s->arena, args.items[0]));
    return (PadPattern){store, args.items[0], args.items[1], args.items[2],
                        find_box(s, block, args.items[0])};
}

static Exprs simplify_each(Analyzer *an, Exprs list)
{
    UNSHARE(analyzer_arena(an), list);
    EACH (i, list)
        list.items[i] = simplify(an, list.items[i]);
    return list;
}

static Regions shift_regions(Analyzer *an, Regions regions, const Subst *shift)
{
    Arena *arena = analyzer_arena(an);
    Regions shifted = {0};
    EACH (i, regions) {
        Region region = {.buffer = regions.items[i].buffer};
        EACH (d, regions.items[i].ranges) {
            const Range range = range_subst(arena, regions.items[i].ranges.items[d], shift);
            PUSH(arena, region.ranges,
                 (Range){simplify(an, range.min), simplify(an, range.extent)});
        }
        PUSH(arena, shifted, region);
    }
    return shifted;
}

static const Stmt *fill_nest(Schedule *s, const Nest *nest, const PadPattern *pad)
{
    Arena *arena = s->arena;
    const Block *block = nest->block->block;
    Analyzer *in_loops = sch_analyzer_at(s, sch_parent(s, nest->loops.items[0]));
    CopyNest fill = {nest_domain(arena, nest), block->axes, simplify(in_loops, block->predicate)};
    UNSHARE(arena, fill.axes);
    EACH (i, fill.axes)
        fill.axes.items[i].value = simplify(in_loops, fill.axes.items[i].value);
    const Expr *cell = expr_load(arena, pad->store->store.buffer,
                                 simplify_each(sch_analyzer(s), pad->store->store.indices));
    return stmt_clone(arena, copy_store(arena, &fill, text_concat(arena, block->name, "_pad_const"),
                                        cell, pad->constant));
}

/* The loop that drives this axis alone, through all of `box`; or NULL. */
static const Stmt *own_loop(Schedule *s, const Nest *nest, int index, Range box)
{
    const Axes axes = nest->block->block->axes;
    const Axis axis = axes.items[index];
    if (axis.value->kind != EXPR_VAR)
        return NULL;
    EACH (i, axes)
        if (i != index && expr_uses(axes.items[i].value, axis.value))
            return NULL;
    const Stmt *own = NULL;
    EACH (i, nest->loops) {
        const Stmt *loop = nest->loops.items[i];
        if (own &&
            (nest->loops.items[i - 1]->loop.body != loop || expr_uses(loop->loop.min, axis.value) ||
             expr_uses(loop->loop.extent, axis.value)))
            return NULL;
        if (loop->loop.var == axis.value)
            own = loop;
    }
    return own && LAST(nest->loops)->loop.body == nest->block && expr_is_int(own->loop.min, 0) &&
                   expr_is_int(axis.domain.min, 0) &&
                   can_prove(
                       sch_analyzer(s),
                       expr_le(s->arena, expr_add(s->arena, box.min, box.extent), own->loop.extent))
               ? own
               : NULL;
}

/* Each axis now counts from the box's corner. A loop of its own shrinks with it. */
static void shrink_to_box(Schedule *s, const Nest *nest, const PadPattern *pad)
{
    Arena *arena = s->arena;
    Analyzer *an = sch_analyzer(s), *in_loops = sch_analyzer_at(s, sch_parent(s, nest->block));
    Block block = *nest->block->block;
    const Subst bindings = subst_bindings(arena, &block);
    Subst shifted_axes = {0}, shifted_loops = {0};
    Stmts shrunk = {0};
    UNSHARE(arena, block.axes);
    EACH (i, block.axes) {
        Axis *axis = &block.axes.items[i];
        const Range range = pad->box.items[i];
        const Stmt *loop = own_loop(s, nest, i, range);
        PUSH(arena, shrunk, loop);
        axis->domain = range_from_zero(arena, expr_convert(arena, axis->var->dtype, range.extent));
        subst_add(arena, &shifted_axes, axis->var, expr_add(arena, axis->var, range.min));
        if (loop) {
            subst_add(arena, &shifted_loops, axis->value, expr_add(arena, axis->value, range.min));
            analyzer_bind(in_loops, axis->value, axis->domain);
        } else {
            axis->value = simplify(in_loops, expr_sub(arena, axis->value, range.min));
        }
    }
    const Expr *predicate =
        expr_and(arena, expr_subst(arena, pad->condition, &bindings), block.predicate);
    block.predicate = simplify(in_loops, expr_subst(arena, predicate, &shifted_loops));
    block.reads = shift_regions(an, block.reads, &shifted_axes);
    block.writes = shift_regions(an, block.writes, &shifted_axes);
    block.body =
        stmt_store(arena, pad->store->store.buffer,
                   simplify_each(an, exprs_subst(arena, pad->store->store.indices, &shifted_axes)),
                   simplify(an, expr_subst(arena, pad->value, &shifted_axes)));

    sch_replace(
        s, nest->block,
        stmt_with_annotations(arena, stmt_with_block(arena, nest->block, block), (Attrs){0}));
    EACH (i, shrunk) {
        if (!shrunk.items[i])
            continue;
        const Stmt *old = sch_current(s, shrunk.items[i]);
        Loop loop = old->loop;
        loop.extent = expr_convert(arena, loop.var->dtype, pad->box.items[i].extent);
        sch_replace(s, old, stmt_with_loop(arena, old, loop));
    }
}

Value prim_decompose_padding(Schedule *s, Value *arg)
{
    sch_absorb_conditions(s, sch_stmt(s, arg[0]));
    const Stmt *block = sch_stmt(s, arg[0]), *loop = sch_stmt(s, arg[1]);
    if (stmts_find(sch_loops(s, block), loop) < 0)
        refuse(s, NODES(loop, block), "{0} is not a loop around {1}");
    require_complete_block(s, block);
    const Nest nest = nest_of(s, loop, block);
    require_plain_nest(s, &nest);
    EACH (i, nest.loops)
        if (nest.loops.items[i]->loop.step)
            refuse(s, NODES(nest.loops.items[i]),
                   "{0} moves in steps, which decompose_padding does not support");
    const PadPattern pad = match_padding(s, block);

    const Stmt *fill = fill_nest(s, &nest, &pad);
    shrink_to_box(s, &nest, &pad);

    loop = sch_current(s, loop);
    sch_replace(s, loop, stmt_seq(s->arena, STMTS(fill, loop)));
    return copy_handle(fill);
}
