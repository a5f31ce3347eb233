/* Finds the windows of a convolution by what its indices come to, whatever its layout. */
#include "passes/primitives/convolution.h"

#include "ir/analysis/reducer.h"
#include "ir/fold.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/schedule/scope.h"

static VarRange axis_range(Axis axis)
{
    return (VarRange){axis.var, axis.domain};
}

static bool is_tap(const Convolution *c, Axis axis, int fewest_taps)
{
    return axis.kind == AXIS_REDUCE && axis.domain.extent->kind == EXPR_INT &&
           axis.domain.extent->value >= fewest_taps && expr_uses(c->image, axis.var);
}

/* Pairs the pixel with a tap, if the image depends on the two only through their sum. */
static bool add_window(Schedule *s, Convolution *c, Axis pixel, Axes axes, int fewest_taps)
{
    Arena *arena = s->arena;
    if (!expr_uses(c->image, pixel.var) || expr_uses(c->filter, pixel.var))
        return false;
    EACH (i, axes) {
        const Axis tap = axes.items[i];
        if (!is_tap(c, tap, fewest_taps))
            continue;
        const Expr *shifted =
            simplify(sch_analyzer(s), expr_subst_var(arena, c->image, pixel.var,
                                                     expr_sub(arena, pixel.var, tap.var)));
        if (expr_uses(shifted, tap.var))
            continue;
        c->image = shifted;
        PUSH(arena, c->pixels, axis_range(pixel));
        PUSH(arena, c->taps, axis_range(tap));
        return true;
    }
    return false;
}

static Convolution sort_axes(Schedule *s, Axes axes, const Expr *image, const Expr *filter,
                             int fewest_taps)
{
    Convolution c = {.image = image, .filter = filter};
    EACH (i, axes) {
        const Axis axis = axes.items[i];
        if (axis.kind != AXIS_SPATIAL || add_window(s, &c, axis, axes, fewest_taps))
            continue;
        Domain *kind = expr_uses(filter, axis.var) ? &c.outputs : &c.batches;
        PUSH(s->arena, *kind, axis_range(axis));
    }
    EACH (i, axes)
        if (axes.items[i].kind == AXIS_REDUCE && domain_find(c.taps, axes.items[i].var) < 0)
            PUSH(s->arena, c.channels, axis_range(axes.items[i]));
    return c;
}

static const Expr *require_product(Schedule *s, const Stmt *block, const Expr **start)
{
    Reducer sum;
    Exprs starts = {0};
    Op op;
    const Expr *term;
    const Block *b = block->block;
    if (b->matches.count || b->allocs.count ||
        !reducer_split_store(s->arena, b->body, &op, &term) || op != OP_ADD ||
        !expr_is_op(term, OP_MUL) || term->holds & HAS_EFFECT ||
        !reducer_recognise(s->arena, b->body, &sum) ||
        !reducer_initial_values(s->arena, &sum, b->init, &starts))
        refuse(s, NODES(block), "{0} is not one sum of products");
    if (!dtype_equal(term->dtype, DT_FLOAT32) && !dtype_equal(term->dtype, DT_FLOAT64))
        refuse(s, NODES(block), "the products of {0} are %s, not float32 or float64",
               DTYPE_NAME(term->dtype));
    *start = starts.items[0];
    return term;
}

/* The new stages run over the axes' domains, and see none of the loops. */
static void require_loops_as_axes(Schedule *s, const Stmt *block)
{
    if (!has_own_loops(s, block))
        refuse(s, NODES(block), "{0} does not have one plain loop of its own for each axis");
    const Block *b = block->block;
    const Stmts loops = sch_loops(s, block);
    EACH (i, loops) {
        const Loop *loop = &loops.items[i]->loop;
        if (stmt_uses(b->body, loop->var) || stmt_uses(b->init, loop->var))
            refuse(s, NODES(block, loops.items[i]), "{0} uses {1} itself, and not through an axis");
        if (!can_prove_equal(sch_analyzer(s), loop->extent, b->axes.items[i].domain.extent))
            refuse(s, NODES(block, loops.items[i]), "{1} may not span its axis of {0}");
    }
}

Convolution require_convolution(Schedule *s, const Stmt *block, int fewest_taps)
{
    require_reduction_block(s, block);
    require_loops_as_axes(s, block);
    const Expr *start, *term = require_product(s, block, &start);
    Convolution c = sort_axes(s, block->block->axes, term->a, term->b, fewest_taps);
    if (!c.pixels.count)
        c = sort_axes(s, block->block->axes, term->b, term->a, fewest_taps);
    if (!c.pixels.count)
        refuse(s, NODES(block), "{0} has no window of constant size, with stride and dilation 1");
    if (expr_uses_domain(start, c.taps) || expr_uses_domain(start, c.channels))
        refuse(s, NODES(block), "the init of {0} depends on a reduce axis");
    c.start = start;
    return c;
}

Convolution require_dense_convolution(Schedule *s, const Stmt *block)
{
    const Convolution c = require_convolution(s, block, 2);
    if (!c.channels.count)
        refuse(s, NODES(block), "{0} sums over no channels, so no work would be saved");
    return c;
}
