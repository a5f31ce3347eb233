/* Interval arithmetic. A point is an interval whose ends are the same expression; whatever mentions
 * no ranging variable stays the point that it is. */
#include "ir/arith/interval.h"

#include "ir/query.h"

Domain domain_of(Arena *arena, Exprs vars, Ranges ranges)
{
    Domain domain = {0};
    EACH (i, vars)
        PUSH(arena, domain, (VarRange){vars.items[i], ranges.items[i]});
    return domain;
}

int domain_find(Domain domain, const Expr *var)
{
    EACH (i, domain)
        if (domain.items[i].var == var)
            return i;
    return -1;
}

int domain_first_used(Domain domain, const Expr *e)
{
    EACH (i, domain)
        if ((e->mentions & domain.items[i].var->mentions) && expr_uses(e, domain.items[i].var))
            return i;
    return domain.count;
}

bool expr_uses_domain(const Expr *e, Domain domain)
{
    return domain_first_used(domain, e) < domain.count;
}

Domain domain_used_by(Arena *arena, const Expr *e, Domain domain)
{
    Domain used = {0};
    EACH (i, domain)
        if (expr_uses(e, domain.items[i].var))
            PUSH(arena, used, domain.items[i]);
    return used;
}

Domain domain_join(Arena *arena, Domain a, Domain b)
{
    PUSH_ALL(arena, a, b);
    return a;
}

void analyzer_bind_domain(Analyzer *an, Domain domain)
{
    EACH (i, domain)
        analyzer_bind(an, domain.items[i].var, domain.items[i].range);
}

static Interval between(const Expr *min, const Expr *max)
{
    return (Interval){min, max, false};
}

static Interval point(const Expr *e)
{
    return between(e, e);
}

static bool is_point(Interval a)
{
    return a.min && a.min == a.max;
}

Interval interval_of_range(Arena *arena, Range range)
{
    if (expr_is_int(range.extent, 1))
        return point(range.min);
    return between(range.min,
                   expr_op_int(arena, OP_SUB, expr_add(arena, range.extent, range.min), 1));
}

VarIntervals domain_intervals(Arena *arena, Domain domain)
{
    VarIntervals vars = {NEW_ARRAY(arena, VarInterval, domain.count), domain.count, 0};
    EACH (i, domain)
        vars.items[i] =
            (VarInterval){domain.items[i].var, interval_of_range(arena, domain.items[i].range)};
    return vars;
}

typedef struct {
    Analyzer *an;
    Arena *arena;
    VarIntervals vars;
    int depth; /* of variables whose ends are being evaluated; bounds a cyclic definition */
} Evaluation;

static Interval evaluate(Evaluation *ev, const Expr *e);

static Interval evaluate_ends(Evaluation *ev, Interval a)
{
    if (a.empty)
        return a;
    if (is_point(a))
        return evaluate(ev, a.min);
    return between(a.min ? evaluate(ev, a.min).min : NULL, a.max ? evaluate(ev, a.max).max : NULL);
}

static Interval evaluate_var(Evaluation *ev, const Expr *var)
{
    for (int i = ev->vars.count - 1; i >= 0; i--) {
        if (ev->vars.items[i].var != var)
            continue;
        Interval own = ev->vars.items[i].interval;
        if ((is_point(own) && own.min == var) || ev->depth > ev->vars.count)
            return own;
        ev->depth++;
        own = evaluate_ends(ev, own);
        ev->depth--;
        return own;
    }
    return point(var);
}

/* An unbounded operand gives an unbounded end. */
static const Expr *end_op(Arena *arena, Op op, const Expr *a, const Expr *b)
{
    return a && b ? expr_op(arena, op, a, b) : NULL;
}

/* The end that either operand bounds. */
static const Expr *tighter_end(Arena *arena, Op op, const Expr *a, const Expr *b)
{
    return a && b ? expr_op(arena, op, a, b) : a ? a : b;
}

/* Multiplying or dividing by one value keeps the order of the ends, or swaps it. */
static Interval scaled(Evaluation *ev, Op op, Interval a, const Expr *by)
{
    Arena *arena = ev->arena;
    if (expr_is_int(by, 0))
        return op == OP_MUL ? point(by) : INTERVAL_EVERYTHING;
    const Expr *low = end_op(arena, op, a.min, by), *high = end_op(arena, op, a.max, by);
    const Bounds sign = const_bounds(ev->an, by);
    if (sign.min >= 0)
        return between(low, high);
    if (sign.max <= 0)
        return between(high, low);
    if (!low || !high)
        return INTERVAL_EVERYTHING;
    const Expr *keeps = expr_op_int(arena, OP_GE, by, 0);
    return between(expr_select(arena, keeps, low, high), expr_select(arena, keeps, high, low));
}

static bool is_not_negative(Evaluation *ev, Interval a)
{
    return a.min && const_bounds(ev->an, a.min).min >= 0;
}

static Interval floor_remainder(Evaluation *ev, const Expr *dividend, Interval a, const Expr *by)
{
    Arena *arena = ev->arena;
    if (by->kind == EXPR_INT && by->value <= 0)
        return INTERVAL_EVERYTHING;
    const Expr *zero = expr_int(arena, by->dtype, 0);
    if (!is_not_negative(ev, point(by))) {
        const Expr *size =
            expr_select(arena, expr_ge(arena, by, zero), by, expr_sub(arena, zero, by));
        const Expr *most = expr_op_int(arena, OP_SUB, size, 1);
        return between(expr_sub(arena, zero, most), most);
    }
    if (by->kind != EXPR_INT)
        return between(zero, expr_op_int(arena, OP_SUB, by, 1));
    if (a.min && a.max) {
        const Expr *period = expr_floordiv(arena, a.min, by);
        if (can_prove(ev->an, expr_eq(arena, expr_floordiv(arena, a.max, by), period))) {
            const Expr *low = expr_floormod(arena, a.min, by);
            return between(low,
                           expr_add(arena, low, simplify(ev->an, expr_sub(arena, a.max, a.min))));
        }
    }
    const Congruence steps = congruence(ev->an, dividend);
    const int64_t step = int_gcd(steps.coefficient, by->value);
    return between(zero,
                   expr_int(arena, by->dtype, by->value - step + floor_mod(steps.base, step)));
}

static Interval truncated_remainder(Evaluation *ev, Interval a, const Expr *by)
{
    if (!is_not_negative(ev, point(by)))
        return INTERVAL_EVERYTHING;
    const Expr *most = expr_op_int(ev->arena, OP_SUB, by, 1);
    return between(is_not_negative(ev, a) ? expr_int(ev->arena, by->dtype, 0)
                                          : expr_negate(ev->arena, most),
                   most);
}

static Interval evaluate_binary(Evaluation *ev, const Expr *e)
{
    Arena *arena = ev->arena;
    const Interval a = evaluate(ev, e->a), b = evaluate(ev, e->b);
    if (a.empty || b.empty)
        return INTERVAL_EMPTY;
    if (e->op >= OP_SHL && e->op <= OP_BIT_XOR)
        return INTERVAL_EVERYTHING;
    if (is_point(a) && is_point(b))
        return point(a.min == e->a && b.min == e->b ? e : expr_op(arena, e->op, a.min, b.min));
    switch (e->op) {
    case OP_ADD:
        return between(end_op(arena, OP_ADD, a.min, b.min), end_op(arena, OP_ADD, a.max, b.max));
    case OP_SUB:
        return between(end_op(arena, OP_SUB, a.min, b.max), end_op(arena, OP_SUB, a.max, b.min));
    case OP_MUL:
        return is_point(a)   ? scaled(ev, OP_MUL, b, a.min)
               : is_point(b) ? scaled(ev, OP_MUL, a, b.min)
                             : INTERVAL_EVERYTHING;
    case OP_DIV:
    case OP_FLOORDIV:
        return is_point(b) ? scaled(ev, e->op, a, b.min) : INTERVAL_EVERYTHING;
    case OP_MOD:
        return is_point(b) ? truncated_remainder(ev, a, b.min) : INTERVAL_EVERYTHING;
    case OP_FLOORMOD:
        return is_point(b) ? floor_remainder(ev, e->a, a, b.min) : INTERVAL_EVERYTHING;
    case OP_MIN:
        return between(end_op(arena, OP_MIN, a.min, b.min),
                       tighter_end(arena, OP_MIN, a.max, b.max));
    case OP_MAX:
        return between(tighter_end(arena, OP_MAX, a.min, b.min),
                       end_op(arena, OP_MAX, a.max, b.max));
    default:
        return between(expr_bool(arena, false), expr_bool(arena, true));
    }
}

/* The smallest interval around both, not simplified. */
static Interval hull(Arena *arena, Interval a, Interval b)
{
    if (a.empty || b.empty)
        return a.empty ? b : a;
    return between(a.min == b.min ? a.min : end_op(arena, OP_MIN, a.min, b.min),
                   a.max == b.max ? a.max : end_op(arena, OP_MAX, a.max, b.max));
}

static Interval evaluate_cast(Evaluation *ev, const Expr *e)
{
    const Interval a = evaluate(ev, e->a);
    const DType to = dtype_with_lanes(e->dtype, 1);
    if (a.empty)
        return a;
    /* A type too narrow for an index may wrap around between the ends. */
    if (!is_point(a) && to.bits < 32 && to.bits < e->a->dtype.bits)
        return INTERVAL_EVERYTHING;
    return between(a.min ? expr_convert(ev->arena, to, a.min) : NULL,
                   a.max ? expr_convert(ev->arena, to, a.max) : NULL);
}

static Interval evaluate_ramp(Evaluation *ev, const Expr *e)
{
    Arena *arena = ev->arena;
    const Interval base = evaluate(ev, e->a);
    if (base.empty || e->b->kind != EXPR_INT || e->c->kind != EXPR_INT)
        return base.empty ? base : INTERVAL_EVERYTHING;
    const Expr *span = expr_op_int(arena, OP_MUL, e->b, e->c->value - 1);
    return e->b->value > 0 ? between(base.min, end_op(arena, OP_ADD, base.max, span))
                           : between(end_op(arena, OP_ADD, base.min, span), base.max);
}

static bool ranges_in(const Evaluation *ev, const Expr *e)
{
    EACH (i, ev->vars)
        if (expr_uses(e, ev->vars.items[i].var))
            return true;
    return false;
}

static Interval evaluate(Evaluation *ev, const Expr *e)
{
    switch (e->kind) {
    case EXPR_INT:
        return point(e);
    case EXPR_VAR:
        return evaluate_var(ev, e);
    case EXPR_BINARY:
        return evaluate_binary(ev, e);
    case EXPR_CAST:
        return evaluate_cast(ev, e);
    case EXPR_SELECT:
        return hull(ev->arena, evaluate(ev, e->c), evaluate(ev, e->b));
    case EXPR_RAMP:
        return evaluate_ramp(ev, e);
    case EXPR_BROADCAST:
        return evaluate(ev, e->a);
    case EXPR_LOAD:
        return dtype_is_integer(e->dtype) && e->dtype.lanes == 1 && !ranges_in(ev, e)
                   ? point(e)
                   : INTERVAL_EVERYTHING;
    default:
        return INTERVAL_EVERYTHING;
    }
}

Interval interval_eval(Analyzer *an, const Expr *e, VarIntervals vars)
{
    return evaluate(&(Evaluation){an, analyzer_arena(an), vars, 0}, e);
}

Interval interval_eval_ends(Analyzer *an, Interval interval, VarIntervals vars)
{
    return evaluate_ends(&(Evaluation){an, analyzer_arena(an), vars, 0}, interval);
}

Interval interval_eval_range(Analyzer *an, Range range, VarIntervals vars)
{
    Arena *arena = analyzer_arena(an);
    if (expr_is_int(range.extent, 1))
        return interval_eval(an, range.min, vars);
    const Expr *last = expr_op_int(arena, OP_SUB, expr_add(arena, range.min, range.extent), 1);
    return interval_eval_ends(an, between(range.min, simplify(an, last)), vars);
}

Interval interval_of_expr(Analyzer *an, const Expr *e, Domain domain)
{
    return interval_eval(an, e, domain_intervals(analyzer_arena(an), domain));
}

Interval interval_relax(Analyzer *an, Range range, Domain domain)
{
    return interval_eval_range(an, range, domain_intervals(analyzer_arena(an), domain));
}

static Interval simplified(Analyzer *an, Interval a)
{
    if (a.empty)
        return a;
    const Expr *min = a.min ? simplify(an, a.min) : NULL;
    return between(min, a.max == a.min ? min : a.max ? simplify(an, a.max) : NULL);
}

Interval interval_union(Analyzer *an, Interval a, Interval b)
{
    return simplified(an, hull(analyzer_arena(an), a, b));
}

/* As tighter_end. Constant bounds mostly tell which it is, and sooner than the simplifier. */
static const Expr *tighter_by_bounds(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    if (a && b && dtype_equal(a->dtype, b->dtype)) {
        const Bounds x = const_bounds(an, a), y = const_bounds(an, b);
        if (x.max <= y.min)
            return op == OP_MIN ? a : b;
        if (y.max <= x.min)
            return op == OP_MIN ? b : a;
    }
    return tighter_end(analyzer_arena(an), op, a, b);
}

Interval interval_intersect(Analyzer *an, Interval a, Interval b)
{
    Arena *arena = analyzer_arena(an);
    if (a.empty || b.empty)
        return INTERVAL_EMPTY;
    const Interval both = simplified(an, between(tighter_by_bounds(an, OP_MAX, a.min, b.min),
                                                 tighter_by_bounds(an, OP_MIN, a.max, b.max)));
    if (both.min && both.max && both.min != both.max &&
        can_prove(an, expr_lt(arena, both.max, both.min)))
        return INTERVAL_EMPTY;
    return both;
}

/* low <= high + slack, where neither end is unbounded */
static bool is_ordered(Analyzer *an, const Expr *low, const Expr *high, int slack)
{
    Arena *arena = analyzer_arena(an);
    return low && high &&
           (low == high ||
            can_prove(an, expr_le(arena, low, expr_op_int(arena, OP_ADD, high, slack))));
}

bool interval_contains(Analyzer *an, Interval outer, Interval inner)
{
    if (inner.empty || outer.empty)
        return inner.empty;
    return (!outer.min || is_ordered(an, outer.min, inner.min, 0)) &&
           (!outer.max || is_ordered(an, inner.max, outer.max, 0));
}

static bool touch(Analyzer *an, Interval a, Interval b)
{
    return (!a.min || !b.max || is_ordered(an, a.min, b.max, 1)) &&
           (!b.min || !a.max || is_ordered(an, b.min, a.max, 1));
}

Interval interval_join_touching(Analyzer *an, Intervals parts)
{
    Interval joined = INTERVAL_EMPTY;
    bool *taken = NEW_ARRAY(analyzer_arena(an), bool, parts.count);
    for (bool grew = true; grew;) {
        grew = false;
        EACH (i, parts) {
            const Interval part = parts.items[i];
            if (taken[i] || part.empty || !(joined.empty || touch(an, joined, part)))
                continue;
            joined = joined.empty ? part : interval_union(an, joined, part);
            taken[i] = grew = true;
        }
    }
    return joined;
}

Range interval_cover(Analyzer *an, Interval interval, Range fallback)
{
    Arena *arena = analyzer_arena(an);
    if (!interval_is_bounded(interval))
        return fallback;
    const Expr *min = simplify(an, interval.min);
    if (is_point(interval))
        return (Range){min, expr_int(arena, min->dtype, 1)};
    const Expr *end = expr_op_int(arena, OP_ADD, interval.max, 1);
    return (Range){min, simplify(an, expr_sub(arena, end, interval.min))};
}
