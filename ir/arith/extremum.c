/* Minima and maxima. Every identity is stated for min; that for max is its mirror image. */
#include "ir/arith/engine.h"

#include <stdlib.h>

static Op opposite(Op op)
{
    return op == OP_MIN ? OP_MAX : OP_MIN;
}

static bool is_rounded(Sum sum)
{
    return sum_is_term(sum) && sum.terms.items[0].lower > 1 &&
           sum.terms.items[0].scale == sum.terms.items[0].lower;
}

/* The operand that always wins, or NULL. */
static const Expr *winner(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    const Sum x = sum_of(an, a), y = sum_of(an, b);
    Bounds apart =
        bounds_add(sum_bounds(an, x), bounds_multiply(sum_bounds(an, y), (Bounds){-1, -1}));
    if (apart.min < 0 && apart.max > 0 &&
        (sum_alignment(x, y) > 0 || is_rounded(x) || is_rounded(y)))
        apart = sum_bounds(an, sum_regroup(an, sum_plus(an, x, y, -1)));
    if (apart.max <= 0)
        return op == OP_MIN ? a : b;
    if (apart.min >= 0)
        return op == OP_MIN ? b : a;
    return NULL;
}

/* min(min(x, y), x)  =>  min(x, y);  min(max(x, y), x)  =>  x */
static const Expr *absorption(Op op, const Expr *nested, const Expr *other)
{
    if (!expr_is_extremum(nested))
        return NULL;
    if (nested->a == other || nested->b == other)
        return nested->op == op ? nested : other;
    return nested->op == op && expr_is_op(nested->a, op) && absorption(op, nested->a, other)
               ? nested
               : NULL;
}

static const Expr *reassociate(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    Arena *arena = an->arena;
    /* min(max(x, y), max(x, z))  =>  max(min(y, z), x) */
    if (expr_is_extremum(a) && expr_is_op(b, a->op)) {
        const Expr *shared = a->a == b->a || a->a == b->b ? a->a : a->b;
        if (shared == b->a || shared == b->b) {
            const Expr *x = shared == a->a ? a->b : a->a, *y = shared == b->a ? b->b : b->a;
            return expr_binary(arena, a->op, expr_binary(arena, op, x, y), shared);
        }
    }
    /* Constants move outwards, where they meet. */
    if (!expr_is_op_by_int(a, op))
        return NULL;
    if (b->kind == EXPR_INT)
        return expr_binary(arena, op, a->a, expr_op(arena, op, a->b, b));
    return expr_binary(arena, op, expr_binary(arena, op, a->a, b), a->b);
}

/* min(x * 4 + 4, y * 4)  =>  min(x + 1, y) * 4 */
static const Expr *factor_scale(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    Sum x = sum_of(an, a), y = sum_of(an, b), x_rest, y_rest;
    if (x.terms.count != 1 || y.terms.count > 1)
        return NULL;
    const int64_t scale = x.terms.items[0].scale;
    if (scale == 1 || scale == -1 || (x.constant != 0 && x.constant != scale))
        return NULL;
    if (y.terms.count && (y.terms.items[0].scale != scale || (y.constant && y.constant != scale)))
        return NULL;
    sum_partition(an, x, scale, &x, &x_rest);
    sum_partition(an, y, scale, &y, &y_rest);
    if (!sum_is_zero(y_rest))
        return NULL;
    const Expr *inner =
        expr_binary(an->arena, scale > 0 ? op : opposite(op), sum_expr(an, x), sum_expr(an, y));
    return expr_binary(an->arena, OP_MUL, inner, checked_int(an, a->dtype, scale));
}

/* Moves what both operands do to the outside. */
static const Expr *hoist(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    Arena *arena = an->arena;
    SharedOperand found;
    if (find_shared_operand(an, a, b, &found)) {
        const Expr *inner = expr_binary(arena, found.negated ? opposite(op) : op, found.a, found.b);
        return found.negated ? expr_binary(arena, OP_SUB, found.shared, inner)
                             : expr_binary(arena, OP_ADD, inner, found.shared);
    }
    if (expr_is_op_by_int(a, OP_FLOORDIV) && expr_is_op(b, OP_FLOORDIV) && a->b == b->b &&
        a->b->value > 0)
        return expr_binary(arena, OP_FLOORDIV, expr_binary(arena, op, a->a, b->a), a->b);
    /* min(c - x, k)  =>  c - max(x, c - k) */
    if (expr_is_op(a, OP_SUB) && a->a->kind == EXPR_INT && b->kind == EXPR_INT && b->value != 0) {
        const Expr *limit = expr_binary(arena, OP_SUB, a->a, b);
        return expr_binary(arena, OP_SUB, a->a, expr_binary(arena, opposite(op), a->b, limit));
    }
    return factor_scale(an, op, a, b);
}

Sum sum_extremum(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    const Expr *e = a == b ? a : winner(an, op, a, b);
    e = e ? e : absorption(op, a, b);
    e = e ? e : absorption(op, b, a);
    e = e ? e : hoist(an, op, a, b);
    e = e ? e : reassociate(an, op, a, b);
    return e ? sum_of(an, e) : sum_of_atom(an, expr_binary(an->arena, op, a, b));
}

/* Whether `part` is `operand`, or one of the two things that it adds. */
static bool is_part_of(Analyzer *an, Sum part, const Expr *operand)
{
    const Sum whole = sum_of(an, operand);
    if (sum_length(sum_plus(an, whole, part, -1)) != sum_length(whole) - 1)
        return false;
    if (whole.terms.count == 1 && whole.constant > 1 &&
        whole.constant == whole.terms.items[0].scale)
        return false; /* TVM sees x * 4 + 4 as a product */
    return part.terms.count == 0 || sum_length(whole) <= 2;
}

/* Moves `part` of `sum` into the extremum `term`, if it cancels something there. */
static bool absorb(Analyzer *an, Sum *sum, Term term, Sum part)
{
    if (!expr_is_extremum(term.index) || !term_is_whole(term) || llabs(term.scale) != 1)
        return false;
    const Sum cancelled = sum_plus(an, (Sum){.dtype = sum->dtype}, part, -term.scale);
    const Expr *a = term.index->a, *b = term.index->b;
    const bool merely_shifts = part.terms.count == 0 && term.scale > 0 && b->kind == EXPR_INT;
    if (!is_part_of(an, cancelled, a) && (merely_shifts || !is_part_of(an, cancelled, b)))
        return false;
    a = sum_expr(an, sum_plus(an, part, sum_of(an, a), term.scale));
    b = sum_expr(an, sum_plus(an, part, sum_of(an, b), term.scale));
    const Sum rest = sum_plus(an, sum_plus(an, *sum, part, -1), sum_of_term(an, term), -1);
    const Op op = term.scale > 0 ? term.index->op : opposite(term.index->op);
    *sum = sum_plus(an, sum_extremum(an, op, a, b), rest, 1);
    return true;
}

/* min(x + y, z) - x  =>  min(y, z - x) */
bool absorb_into_extremum(Analyzer *an, Sum *sum)
{
    const Terms terms = sum->terms;
    const Sum constant = {.constant = sum->constant, .dtype = sum->dtype};
    const bool constant_is_next =
        terms.count == 1 || (terms.count > 1 && sum->constant > 0 && terms.items[1].scale < 0);
    if (sum->constant && constant_is_next && absorb(an, sum, terms.items[0], constant))
        return true;
    return terms.count == 2 && (absorb(an, sum, terms.items[0], sum_slice(*sum, 1, 2)) ||
                                absorb(an, sum, terms.items[1], sum_slice(*sum, 0, 1)));
}
