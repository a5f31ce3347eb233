/* Which instances of a moved block belong to one iteration of its new loop.
 *
 * The partners' regions, widened over their loops below that loop, give a box in each shared
 * buffer. The block's own region is then solved for the axes at which it meets the box. A solution
 * may be too large, never too small. */
#include "ir/arith/iter_map.h"
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/primitives/compute_at.h"
#include "passes/rewrite/insertion.h"
#include "passes/schedule/scope.h"

static Domain widening_loops(const Move *move, const Stmt *partner, const Buffer *buffer)
{
    Domain loops = sch_loop_domain(move->s, partner, move->loop);
    if (!move->is_reverse) {
        const Domain threads = threads_sharing(move->s, move->loop, buffer->scope);
        PUSH_ALL(move->s->arena, loops, threads);
    }
    return loops;
}

static void widen_box(Analyzer *an, Intervals *box, int dimension, Interval more)
{
    if (dimension == box->count)
        PUSH(analyzer_arena(an), *box, more);
    else
        box->items[dimension] = interval_union(an, box->items[dimension], more);
}

/* False if no partner touches the buffer. */
static bool partners_box(const Move *move, Analyzer *plain, const Buffer *buffer, Intervals *box)
{
    Arena *arena = move->s->arena;
    bool touched = false;
    EACH (i, move->partners) {
        const Block *partner = move->partners.items[i]->block;
        const Regions regions = move->is_reverse ? partner->writes : partner->reads;
        if (regions_find(regions, buffer) < 0)
            continue;
        touched = true;
        const Subst bindings = subst_bindings(arena, partner);
        const VarIntervals loops =
            domain_intervals(arena, widening_loops(move, move->partners.items[i], buffer));
        EACH (j, regions) {
            if (regions.items[j].buffer != buffer)
                continue;
            EACH (d, regions.items[j].ranges) {
                const Interval span = interval_eval_range(
                    plain, range_subst(arena, regions.items[j].ranges.items[d], &bindings), loops);
                widen_box(plain, box, d, outside_guards(move->s, move->partners.items[i], span));
            }
        }
    }
    return touched;
}

static Intervals own_box(Analyzer *plain, Regions regions, const Buffer *buffer)
{
    Intervals box = {0};
    EACH (i, regions)
        if (regions.items[i].buffer == buffer)
            EACH (d, regions.items[i].ranges)
                widen_box(
                    plain, &box, d,
                    interval_of_range(analyzer_arena(plain), regions.items[i].ranges.items[d]));
    return box;
}

static Interval whole_dimension(Arena *arena, const Expr *extent)
{
    return (Interval){expr_int(arena, extent->dtype, 0),
                      expr_op_int(arena, OP_MAX, expr_op_int(arena, OP_SUB, extent, 1), 0), false};
}

/* The solution for one buffer. An axis that it does not constrain has an empty span. */
typedef struct {
    const Move *move;
    Analyzer *an;
    Arena *arena;
    Exprs vars;
    AxisSpan *spans;
} Solver;

static Interval join(Analyzer *an, Interval a, Interval b)
{
    return a.empty ? b : b.empty ? a : interval_union(an, a, b);
}

static void include(Analyzer *an, AxisSpan *known, AxisSpan more)
{
    *known = (AxisSpan){join(an, known->span, more.span), join(an, known->bound, more.bound)};
}

/* The values of `e` over a box of its variables. Where the box's two corners give them, that is the
 * form. */
static Interval image(const Solver *sv, const Expr *e, Exprs vars, Intervals box)
{
    const int alone = exprs_find(vars, e);
    if (alone >= 0)
        return box.items[alone];
    VarIntervals ranging = {0};
    Subst low = {0}, high = {0};
    bool bounded = true;
    EACH (i, vars) {
        if (!expr_uses(e, vars.items[i]))
            continue;
        PUSH(sv->arena, ranging, (VarInterval){vars.items[i], box.items[i]});
        bounded = bounded && interval_is_bounded(box.items[i]);
        if (bounded) {
            subst_add_retyped(sv->arena, &low, vars.items[i], box.items[i].min);
            subst_add_retyped(sv->arena, &high, vars.items[i], box.items[i].max);
        }
    }
    const Interval values = interval_eval(sv->an, e, ranging);
    if (!bounded)
        return values;
    const Interval corners = {simplify(sv->an, expr_subst(sv->arena, e, &low)),
                              simplify(sv->an, expr_subst(sv->arena, e, &high)), false};
    return interval_contains(sv->an, corners, values) ? corners : values;
}

/* Where each instance has one cell of its own, the inverse map gives the axes. */
static bool solve_by_inverse(const Solver *sv, const Buffer *buffer, Intervals own, Intervals box)
{
    Arena *arena = sv->arena;
    const Axes axes = sv->move->block->block->axes;
    Exprs cell = {0}, outputs = {0};
    Intervals whole = {0};
    EACH (d, own) {
        if (own.items[d].min != own.items[d].max)
            return false;
        PUSH(arena, cell, own.items[d].min);
        PUSH(arena, outputs, expr_var(arena, "index", LAST(cell)->dtype));
        PUSH(arena, whole, whole_dimension(arena, buffer->shape.items[d]));
    }
    Domain domain = {0};
    EACH (i, axes)
        PUSH(arena, domain, (VarRange){axes.items[i].var, axes.items[i].domain});
    IterMap map;
    if (!iter_map_detect(sv->an, cell, domain, NULL, ITER_MAP_BIJECTIVE, false, &map))
        return false;
    const Expr *padding;
    const Exprs inverse = iter_map_invert(sv->an, map.indices, domain, outputs, &padding);
    EACH (i, inverse)
        if (inverse.items[i])
            sv->spans[i] = (AxisSpan){image(sv, inverse.items[i], outputs, box),
                                      image(sv, inverse.items[i], outputs, whole)};
    return true;
}

static Interval apply_to_ends(Arena *arena, Interval a, Op op, const Expr *to_min,
                              const Expr *to_max)
{
    return (Interval){a.min ? expr_op(arena, op, a.min, to_min) : NULL,
                      a.max ? expr_op(arena, op, a.max, to_max) : NULL, false};
}

/* From the values of `a op b` to those of `a`, for a positive `b` if it multiplies or divides. */
static Interval undo(Arena *arena, Op op, Interval values, const Expr *b)
{
    if (op == OP_MUL)
        return apply_to_ends(arena, values, OP_FLOORDIV, b, b);
    if (op == OP_FLOORDIV)
        return apply_to_ends(arena, apply_to_ends(arena, values, OP_MUL, b, b), OP_ADD,
                             expr_int(arena, b->dtype, 0), expr_op_int(arena, OP_SUB, b, 1));
    return apply_to_ends(arena, values, op == OP_ADD ? OP_SUB : OP_ADD, b, b);
}

/* Peels operations off `index` until one axis is left. Any other form constrains no axis. */
static void solve_index(const Solver *sv, const Expr *index, AxisSpan values)
{
    while (index->kind == EXPR_BINARY) {
        const bool swap =
            (index->op == OP_ADD || index->op == OP_MUL) && !expr_uses_any(index->a, sv->vars);
        const Expr *operand = swap ? index->b : index->a, *other = swap ? index->a : index->b;
        const bool scales = (index->op == OP_MUL || index->op == OP_FLOORDIV) &&
                            const_bounds(sv->an, other).min >= 0;
        if (expr_uses_any(other, sv->vars) ||
            !(scales || index->op == OP_ADD || index->op == OP_SUB))
            return;
        values = (AxisSpan){undo(sv->arena, index->op, values.span, other),
                            undo(sv->arena, index->op, values.bound, other)};
        index = operand;
    }
    const int axis = exprs_find(sv->vars, index);
    if (axis >= 0)
        include(sv->an, &sv->spans[axis], values);
}

static void solve_dimension(const Solver *sv, Interval own, Interval wanted, const Expr *extent)
{
    Arena *arena = sv->arena;
    const Expr *start = simplify(sv->an, own.min);
    const Expr *reach =
        own.min == own.max ? NULL : simplify(sv->an, expr_sub(arena, own.max, own.min));
    AxisSpan starts = {wanted, whole_dimension(arena, extent)};
    /* A window that starts before the box may reach into it; the division rounds a tile's start
     * down anyway. */
    if (reach &&
        !(expr_is_op(start, OP_MUL) && can_prove(sv->an, expr_lt(arena, reach, start->b)))) {
        if (expr_uses_any(reach, sv->vars))
            return;
        starts.span = apply_to_ends(arena, wanted, OP_SUB, reach, expr_int(arena, reach->dtype, 0));
    }
    solve_index(sv, start, starts);
}

static AxisSpan *unconstrained(Arena *arena, int count)
{
    AxisSpan *spans = NEW_ARRAY(arena, AxisSpan, count);
    for (int i = 0; i < count; i++)
        spans[i] = (AxisSpan){INTERVAL_EMPTY, INTERVAL_EMPTY};
    return spans;
}

static Interval tidy(Analyzer *an, Interval a)
{
    return interval_union(an, a, a);
}

static bool same_ends(Analyzer *an, Interval a, Interval b)
{
    return interval_is_bounded(a) && interval_is_bounded(b) &&
           (a.min == b.min ||
            expr_is_int(simplify(an, expr_sub(analyzer_arena(an), a.min, b.min)), 0)) &&
           (a.max == b.max ||
            expr_is_int(simplify(an, expr_sub(analyzer_arena(an), a.max, b.max)), 0));
}

static bool lies_plainly_within(Analyzer *an, Interval inner, Interval outer)
{
    Arena *arena = analyzer_arena(an);
    return interval_is_bounded(inner) && interval_is_bounded(outer) &&
           holds_plainly(an, (Exprs){0}, expr_le(arena, outer.min, inner.min)) &&
           holds_plainly(an, (Exprs){0}, expr_le(arena, inner.max, outer.max));
}

/* Keeps the axis within its domain: by the loop's own ends if that leaves them simple, else by a
 * predicate. */
static AxisSpan settle(Analyzer *an, Analyzer *plain, AxisSpan axis, Range domain)
{
    const Interval own = interval_of_range(analyzer_arena(an), domain);
    if (lies_plainly_within(an, axis.span, own) && lies_plainly_within(an, axis.span, axis.bound))
        return (AxisSpan){tidy(an, axis.span), INTERVAL_EMPTY};
    const Interval bound = axis.bound.empty ? own : interval_intersect(plain, axis.bound, own);
    if (!interval_is_bounded(axis.span) || bound.empty)
        return (AxisSpan){bound.empty ? own : bound, INTERVAL_EMPTY};
    axis = (AxisSpan){tidy(an, axis.span), tidy(an, bound)};
    const Interval both = tidy(an, interval_intersect(plain, axis.span, axis.bound));
    if (same_ends(an, axis.span, both))
        return (AxisSpan){axis.span, INTERVAL_EMPTY};
    if (same_ends(an, axis.bound, both))
        return (AxisSpan){axis.bound, INTERVAL_EMPTY};
    if (interval_is_bounded(both) && both.min->kind == EXPR_INT && both.max->kind == EXPR_INT)
        return (AxisSpan){both, INTERVAL_EMPTY};
    return axis;
}

AxisSpan *move_solve_axes(const Move *move)
{
    Arena *arena = move->s->arena;
    const Block *block = move->block->block;
    const Regions regions = move->is_reverse ? block->reads : block->writes;
    Analyzer *plain = analyzer_new(arena);
    Solver sv = {move, move->an, arena, block_vars(arena, block), NULL};
    AxisSpan *spans = unconstrained(arena, block->axes.count);
    EACH (i, regions) {
        const Buffer *buffer = regions.items[i].buffer;
        Intervals box = {0};
        if (regions_find(regions, buffer) != i || !partners_box(move, plain, buffer, &box))
            continue;
        const Intervals own = own_box(plain, regions, buffer);
        sv.spans = unconstrained(arena, block->axes.count);
        if (!solve_by_inverse(&sv, buffer, own, box))
            EACH (d, own)
                solve_dimension(&sv, own.items[d], box.items[d], buffer->shape.items[d]);
        EACH (a, block->axes) {
            /* Any value of such an axis may write the box; but an operand that is broadcast along
             * it limits nothing. */
            if (sv.spans[a].span.empty && !move->is_reverse)
                sv.spans[a] = (AxisSpan){INTERVAL_EVERYTHING, INTERVAL_EVERYTHING};
            include(move->an, &spans[a], sv.spans[a]);
        }
    }
    EACH (a, block->axes)
        spans[a] = settle(move->for_text, plain, spans[a], block->axes.items[a].domain);
    return spans;
}
