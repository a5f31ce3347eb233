/* The quick proof of an order, which settles most claims about indices without the simplifier. It
 * peels off what splitting and fusing wrap around a variable, and carries the limit inward. */
#include "ir/arith/polynomial.h"

typedef struct {
    Analyzer *an;
    Exprs guards;
} Peeler;

/* e + slack <= most */
static bool has_room(Analyzer *an, const Expr *e, int64_t slack, Polynomial most)
{
    const Polynomial room = poly_add(an, most, poly_of(an, e, false), -1);
    return poly_bounds(an, room).min >= slack && !an->overflowed;
}

/* Rounds the constant down; false unless the divisor goes into every other coefficient. */
static bool divide(Analyzer *an, Polynomial *p, int64_t divisor)
{
    UNSHARE(an->arena, p->monomials);
    EACH (i, p->monomials) {
        if (p->monomials.items[i].coefficient % divisor != 0)
            return false;
        p->monomials.items[i].coefficient /= divisor;
    }
    p->constant = floor_div(p->constant, divisor);
    return true;
}

static bool is_at_most(const Peeler *p, const Expr *e, Polynomial most)
{
    Analyzer *an = p->an;
    EACH (i, p->guards) {
        const Expr *guard = p->guards.items[i];
        if (expr_is_op(guard, OP_LT) && guard->a == e && has_room(an, guard->b, -1, most))
            return true;
    }
    Range range;
    if (e->kind == EXPR_VAR && analyzer_range(an, e, &range))
        return has_room(an, range.extent, -1,
                        poly_add(an, most, poly_of(an, range.min, false), -1));
    if (e->kind != EXPR_BINARY)
        return has_room(an, e, 0, most);
    const Bounds b = const_bounds(an, e->b);
    if (e->op == OP_ADD && b.max != BOUND_INFINITY)
        return is_at_most(p, e->a, poly_add(an, most, POLY_CONSTANT(b.max), -1));
    if (expr_is_op_by_int(e, OP_MUL) && b.min > 0)
        return divide(an, &most, b.min) && is_at_most(p, e->a, most);
    if (e->op == OP_FLOORMOD && b.min > 0)
        return has_room(an, e->b, -1, most);
    if (e->op != OP_FLOORDIV || b.min <= 0)
        return has_room(an, e, 0, most);
    const Polynomial end =
        poly_multiply(an, poly_add(an, most, POLY_CONSTANT(1), 1), poly_of(an, e->b, false));
    return is_at_most(p, e->a, poly_add(an, end, POLY_CONSTANT(1), -1));
}

bool holds_plainly(Analyzer *an, Exprs guards, const Expr *claim)
{
    if (claim->kind != EXPR_BINARY || !op_is_comparison(claim->op) ||
        !dtype_is_index(claim->a->dtype) || claim->holds & HAS_EFFECT)
        return false;
    if (claim->op < OP_LT)
        return claim->op == OP_EQ && claim->a == claim->b;
    const bool says_less = claim->op <= OP_LE, is_strict = claim->op == OP_LT || claim->op == OP_GT;
    const Expr *low = says_less ? claim->a : claim->b, *high = says_less ? claim->b : claim->a;
    const int64_t most = const_bounds(an, low).max, least = const_bounds(an, high).min;
    if (most != BOUND_INFINITY && least != -BOUND_INFINITY && most + is_strict <= least)
        return true;
    an->overflowed = false;
    return low->dtype.bits >= 32 &&
           is_at_most(&(Peeler){an, guards}, low,
                      poly_add(an, poly_of(an, high, false), POLY_CONSTANT(is_strict), -1));
}
