/* transform_block_layout: new axes and loops for a block, in which the old axes are the inverse map
 * of the new ones. The block keeps its set of instances, but may run them in another order. */
#include "ir/arith/access_simplifier.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/primitives/transform_layout.h"
#include "passes/rewrite/edit.h"
#include "passes/schedule/scope.h"

DType lambda_index_type(const Block *block)
{
    if (block->axes.count)
        return block->axes.items[0].var->dtype;
    EACH (i, block->reads)
        if (block->reads.items[i].ranges.count)
            return block->reads.items[i].ranges.items[0].min->dtype;
    EACH (i, block->writes)
        if (block->writes.items[i].ranges.count)
            return block->writes.items[i].ranges.items[0].min->dtype;
    return DT_INT64;
}

const IndexMap *lambda_for_block(Arena *arena, const IndexMap *map, const Block *block)
{
    const DType dtype = lambda_index_type(block);
    return map->params.count && map->params.items[0]->dtype.bits < dtype.bits
               ? index_map_over(arena, map, dtype)
               : map;
}

static void require_own_plain_loops(Schedule *s, Analyzer *an, const Stmt *block, Stmts loops)
{
    EACH (i, loops) {
        const Stmt *loop = loops.items[i];
        if (!expr_is_int(simplify(an, loop->loop.min), 0) || loop->loop.step)
            refuse(s, NODES(loop), "{0} does not count from 0 in steps of 1");
        if (loop->loop.body->id != (i + 1 < loops.count ? loops.items[i + 1] : block)->id)
            refuse(s, NODES(loop, block), "{0} holds more than {1} and its loops");
    }
}

/* The loop that each axis is bound to. */
static Stmts bound_loops(Schedule *s, const Stmt *block, Stmts loops)
{
    Stmts bound = {0};
    EACH (i, block->block->axes) {
        const Axis axis = block->block->axes.items[i];
        int position = 0;
        while (position < loops.count && loops.items[position]->loop.var != axis.value)
            position++;
        if (position == loops.count)
            refuse(s, NODES(block), "axis %s of {0} is bound to %s, which is not one of its loops",
                   axis.var->name, expr_text(s->arena, axis.value));
        PUSH(s->arena, bound, loops.items[position]);
    }
    return bound;
}

static AxisKind kind_of_new_axis(Schedule *s, const Stmt *block, const Expr *value)
{
    const Axis *first = NULL;
    EACH (i, block->block->axes) {
        const Axis *axis = &block->block->axes.items[i];
        if (!expr_uses(value, axis->var))
            continue;
        if (first && first->kind != axis->kind)
            refuse(s, NODES(block),
                   "the new axis %s of {0} mixes %s and %s, which are of different kinds",
                   expr_text(s->arena, value), first->var->name, axis->var->name);
        first = axis;
    }
    if (first && first->kind == AXIS_OPAQUE)
        refuse(s, NODES(block), "the opaque axis %s of {0} cannot be laid out anew",
               first->var->name);
    return first ? first->kind : AXIS_SPATIAL;
}

static Axes new_axes(Schedule *s, const Stmt *block, const IndexMap *map, Exprs shape)
{
    Arena *arena = s->arena;
    const Subst old_axes = subst_of(arena, map->params, block_vars(arena, block->block));
    Axes axes = {0};
    EACH (i, shape) {
        const Expr *value = expr_subst(arena, map->results.items[i], &old_axes);
        const Expr *extent = expr_convert(arena, value->dtype, shape.items[i]);
        PUSH(arena, axes,
             (Axis){expr_var(arena, text_numbered(arena, "v", i), value->dtype),
                    expr_is_int(extent, 1) ? AXIS_SPATIAL : kind_of_new_axis(s, block, value),
                    range_from_zero(arena, extent),
                    expr_var(arena, text_numbered(arena, "ax", i), value->dtype)});
    }
    return axes;
}

/* The old predicate, and the end of any loop that stopped short of its axis. */
static const Expr *instances_run(Schedule *s, Analyzer *an, const Stmt *block, Stmts bound)
{
    const Expr *predicate = block->block->predicate;
    EACH (i, bound) {
        const Range domain = block->block->axes.items[i].domain;
        const Loop loop = bound.items[i]->loop;
        if (!expr_is_int(domain.min, 0))
            refuse(s, NODES(block), "axis %s of {0} does not start at 0",
                   block->block->axes.items[i].var->name);
        if (loop.extent == domain.extent || can_prove_equal(an, loop.extent, domain.extent))
            continue;
        predicate = expr_and(s->arena, predicate, expr_lt(s->arena, loop.var, loop.extent));
    }
    return predicate;
}

Value prim_transform_block_layout(Schedule *s, Value *arg)
{
    Arena *arena = s->arena;
    const Stmt *block = sch_stmt(s, arg[0]);
    const Block *old = block->block;
    const IndexMap *map = arg[1].index_map = lambda_for_block(arena, arg[1].index_map, old);
    Analyzer *an = sch_analyzer(s);
    const Stmts loops = sch_loops(s, block);
    require_own_plain_loops(s, an, block, loops);
    const Stmts bound = bound_loops(s, block, loops);
    if (map->params.count != old->axes.count)
        refuse(s, NODES(block),
               "the index map must take as many indices as {0} has axes, which is %d",
               old->axes.count);
    const Expr *predicate = instances_run(s, an, block, bound);
    Ranges domains = {0};
    Exprs extents = {0}, shape;
    EACH (i, old->axes) {
        PUSH(arena, domains, old->axes.items[i].domain);
        PUSH(arena, extents, old->axes.items[i].domain.extent);
    }
    if (!index_map_shape(an, map, extents, &shape))
        refuse(s, NODES(block), "the index map does not send the axes of {0} to indices from 0");
    const Axes axes = new_axes(s, block, map, shape);
    const IndexMap *inverse = index_map_inverse(an, map, domains);
    if (!inverse)
        refuse(s, NODES(block),
               "the index map does not send the axes of {0} one-to-one onto a whole box");

    Block fields = *old;
    fields.axes = axes;
    const Exprs old_values = index_map_apply(an, inverse, block_vars(arena, &fields));
    Subst to_new = {0};
    EACH (i, old->axes)
        subst_add_retyped(arena, &to_new, old->axes.items[i].var, old_values.items[i]);
    EACH (i, loops) {
        const int axis = stmts_find(bound, loops.items[i]);
        subst_add(arena, &to_new, loops.items[i]->loop.var,
                  axis < 0 ? loops.items[i]->loop.min : old_values.items[axis]);
    }
    sch_claim_all(s, &to_new);
    const Subst bindings = subst_bindings(arena, &fields);
    fields.predicate = expr_subst(arena, expr_subst(arena, predicate, &to_new), &bindings);
    const Stmt *rewritten =
        simplify_accesses(an, stmt_subst(arena, stmt_with_block(arena, block, fields), &to_new));
    Domain new_loops = {0};
    EACH (i, axes)
        PUSH(arena, new_loops, (VarRange){axes.items[i].value, axes.items[i].domain});

    sch_replace(s, loops.count ? loops.items[0] : block, nest_loops(arena, new_loops, rewritten));
    return NONE;
}
