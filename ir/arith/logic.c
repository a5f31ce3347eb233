/* Conditions joined by `and`, `or` and `not`. */
#include "ir/arith/engine.h"

const Expr *negation(Analyzer *an, const Expr *condition)
{
    Arena *arena = an->arena;
    if (condition->kind == EXPR_NOT)
        return condition->a;
    if (condition->kind != EXPR_BINARY || condition->op < OP_EQ)
        return expr_not(arena, condition);
    const Expr *a = condition->a, *b = condition->b;
    const Op op = condition->op;
    if (op == OP_AND || op == OP_OR)
        return expr_binary(arena, op == OP_AND ? OP_OR : OP_AND, negation(an, a), negation(an, b));
    if (op == OP_EQ || op == OP_NE)
        return expr_binary(arena, op == OP_EQ ? OP_NE : OP_EQ, a, b);
    if (dtype_is_float(a->dtype))
        return expr_not(arena, condition); /* a NaN fails both a < b and b <= a */
    if (op == OP_LT || op == OP_LE)
        return expr_binary(arena, op == OP_LT ? OP_LE : OP_LT, b, a);
    return expr_binary(arena, op == OP_GT ? OP_LE : OP_LT, a, b);
}

const Expr *confined_by(const Expr *condition, Bounds *bounds)
{
    if (condition->kind != EXPR_BINARY || condition->op < OP_EQ || condition->op > OP_GE ||
        condition->op == OP_NE || !dtype_is_index(condition->a->dtype))
        return NULL;
    const Op op = condition->op;
    const bool on_left = condition->b->kind == EXPR_INT;
    const Expr *limit = on_left ? condition->b : condition->a;
    if (limit->kind != EXPR_INT || limit->value >= BOUND_INFINITY - 1 ||
        limit->value <= 1 - BOUND_INFINITY)
        return NULL;
    const int strict = op == OP_LT || op == OP_GT;
    if (op == OP_EQ)
        *bounds = (Bounds){limit->value, limit->value};
    else if (on_left == (op == OP_LT || op == OP_LE))
        *bounds = (Bounds){-BOUND_INFINITY, limit->value - strict};
    else
        *bounds = (Bounds){limit->value + strict, BOUND_INFINITY};
    return on_left ? condition->a : condition->b;
}

static bool exclude_each_other(Analyzer *an, const Expr *a, const Expr *b)
{
    Bounds x, y;
    const Expr *subject = confined_by(a, &x);
    if (subject && subject == confined_by(b, &y))
        return x.max < y.min || y.max < x.min;
    return a == negation(an, b);
}

/* x // 4 == 3 and x % 4 < 2  =>  12 <= x and x < 14 */
static const Expr *join_digits(Analyzer *an, const Expr *a, const Expr *b)
{
    Arena *arena = an->arena;
    Bounds high, low;
    const Expr *quotient = confined_by(a, &high), *remainder = confined_by(b, &low);
    if (!quotient || !remainder || high.min != high.max ||
        !expr_is_op_by_int(quotient, OP_FLOORDIV) || !expr_is_op(remainder, OP_FLOORMOD) ||
        quotient->a != remainder->a || quotient->b != remainder->b || quotient->b->value <= 0)
        return NULL;
    const Expr *x = quotient->a;
    const int64_t size = quotient->b->value, base = checked_multiply(an, high.min, size);
    const Expr *first = checked_int(an, x->dtype, checked_add(an, base, low.min > 0 ? low.min : 0));
    const Expr *end =
        checked_int(an, x->dtype, checked_add(an, base, low.max < size ? low.max + 1 : size));
    if (low.min == low.max && low.min >= 0 && low.min < size)
        return expr_binary(arena, OP_EQ, x, first);
    return expr_and(arena, expr_le(arena, first, x), expr_lt(arena, x, end));
}

static const Expr *merge_conjuncts(Analyzer *an, const Expr *a, const Expr *b)
{
    if (exclude_each_other(an, a, b))
        return expr_bool(an->arena, false);
    if (expr_is_op(a, OP_EQ) && expr_is_op(b, OP_NE) && exclude_each_other(an, a, negation(an, b)))
        return a;
    return join_digits(an, a, b);
}

static const Expr *merge_disjuncts(Analyzer *an, const Expr *a, const Expr *b)
{
    if (exclude_each_other(an, negation(an, a), negation(an, b)))
        return expr_bool(an->arena, true);
    if (expr_is_op(a, OP_LT) && expr_is_op(b, OP_EQ) &&
        ((a->a == b->a && a->b == b->b) || (a->a == b->b && a->b == b->a)))
        return expr_binary(an->arena, OP_LE, a->a, a->b);
    return NULL;
}

const Expr *simplify_connective(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    if (a->kind == EXPR_INT || b->kind == EXPR_INT || a->dtype.lanes != 1)
        return expr_op(an->arena, op, a, b);
    if (expr_is_op(b, op))
        return simplify_connective(an, op, simplify_connective(an, op, a, b->a), b->b);
    /* Too long to be the negation of `b`, and negating it at each link would be quadratic. */
    if (expr_is_op(a, op) && a->size / 2 > b->size)
        return expr_binary(an->arena, op, a, b);
    const Expr *(*merge)(Analyzer *, const Expr *, const Expr *) =
        op == OP_AND ? merge_conjuncts : merge_disjuncts;
    const Expr *merged = merge(an, a, b);
    merged = merged ? merged : merge(an, b, a);
    return merged ? simplify_pass(an, merged) : expr_binary(an->arena, op, a, b);
}
