/* Identities between the terms of a sum. Each applies only where TVM's simplifier would find it,
 * mostly between the two leading terms, as the aim is the same text and not the shortest. */
#include "ir/arith/engine.h"

/* x // n * n + x % n  =>  x */
static const Expr *rejoin(const Expr *product, const Expr *remainder)
{
    if (!expr_is_op(product, OP_MUL) || !expr_is_op(remainder, OP_FLOORMOD))
        return NULL;
    const Expr *divisor = remainder->b;
    const Expr *quotient = product->b == divisor   ? product->a
                           : product->a == divisor ? product->b
                                                   : NULL;
    const bool matches = quotient && expr_is_op(quotient, OP_FLOORDIV) &&
                         quotient->a == remainder->a && quotient->b == divisor;
    return matches ? remainder->a : NULL;
}

static const Expr *add_pair(Analyzer *an, const Expr *a, const Expr *b)
{
    if (expr_is_extremum(a) && expr_is_extremum(b) && a->op != b->op &&
        ((a->a == b->a && a->b == b->b) || (a->a == b->b && a->b == b->a)))
        return expr_binary(an->arena, OP_ADD, a->a, a->b);
    const Expr *whole = rejoin(a, b);
    whole = whole ? whole : rejoin(b, a);
    return whole ? whole : factor_out(an, OP_ADD, a, b);
}

static const Expr *subtract_pair(Analyzer *an, const Expr *a, const Expr *b)
{
    Arena *arena = an->arena;
    /* (x + c) // d - x // d  =>  (x % d + c) // d */
    if (expr_is_op_by_int(a, OP_FLOORDIV) && expr_is_op(b, OP_FLOORDIV) && a->b == b->b) {
        const Sum apart = sum_plus(an, sum_of(an, a->a), sum_of(an, b->a), -1);
        if (apart.terms.count == 0) {
            const Expr *low = expr_binary(arena, OP_FLOORMOD, b->a, b->b);
            return expr_floordiv(arena, expr_add(arena, low, sum_expr(an, apart)), a->b);
        }
    }
    /* min(x + c, y + c) - min(x, y)  =>  c */
    if (expr_is_extremum(a) && expr_is_op(b, a->op)) {
        const Expr *apart = simplify_pass(an, expr_binary(arena, OP_SUB, a->a, b->a));
        if (apart == simplify_pass(an, expr_binary(arena, OP_SUB, a->b, b->b)))
            return apart;
    }
    return factor_out(an, OP_SUB, a, b);
}

static bool combine_leading_pair(Analyzer *an, Sum *sum)
{
    Term a = sum->terms.items[0], b = sum->terms.items[1];
    int64_t scale = 1;
    if (a.scale < 0 || (a.index->kind == EXPR_VAR && b.index->kind == EXPR_VAR && b.scale > 0))
        return false;
    if (a.scale == b.scale) {
        scale = a.scale;
        a.scale = b.scale = 1;
    }
    const bool subtracts = b.scale < 0;
    b.scale = subtracts ? -b.scale : b.scale;
    const Expr *x = term_expr(an, a), *y = term_expr(an, b);
    const Expr *pair = subtracts ? subtract_pair(an, x, y) : add_pair(an, x, y);
    if (!pair)
        return false;
    Sum result = {.constant = sum->constant, .dtype = sum->dtype};
    sum_add(an, &result, sum_of(an, pair), scale);
    *sum = sum_plus(an, result, sum_slice(*sum, 2, sum->terms.count), 1);
    return true;
}

/* x - (x + y) // d * d  =>  (x + y) % d - y */
static bool round_to_remainder(Analyzer *an, Sum *sum, Term rounded)
{
    if (rounded.lower == 1 || rounded.upper != NO_UPPER || rounded.scale % rounded.lower != 0)
        return false;
    const int64_t scale = rounded.scale / rounded.lower;
    const Sum index = sum_of(an, rounded.index);
    const bool is_part = sum->terms.count == 2 && sum_length(index) <= 2;
    if (!is_part && sum->terms.count != index.terms.count + 1)
        return false;
    const Sum rest = sum_plus(an, sum_plus(an, *sum, sum_of_term(an, rounded), -1), index, scale);
    if (rest.terms.count >= (is_part ? index.terms.count : 1))
        return false;
    const Sum divisor = {.constant = rounded.lower, .dtype = sum->dtype};
    *sum = sum_plus(an, rest, sum_floormod(an, index, divisor), -scale);
    return true;
}

/* x + min(y, z)  =>  min(y, z) + x */
static Sum with_extrema_first(Analyzer *an, Sum sum)
{
    Sum front = {.dtype = sum.dtype};
    for (int i = sum.terms.count - 1; i >= 0; i--) {
        const Term term = sum.terms.items[i];
        if (term.scale == 1 && term_is_whole(term) && expr_is_extremum(term.index)) {
            const Term place = {term.index, 1, NO_UPPER, 0};
            sum_add_term(an, &front, place);
        }
    }
    return front.terms.count ? sum_plus(an, front, sum, 1) : sum;
}

Sum sum_regroup(Analyzer *an, Sum sum)
{
    for (int budget = sum.terms.count; budget > 1 && sum.terms.count > 1; budget--)
        if (!combine_leading_pair(an, &sum))
            break;
    if (sum.terms.count > 1 && (round_to_remainder(an, &sum, sum.terms.items[0]) ||
                                round_to_remainder(an, &sum, LAST(sum.terms))))
        return sum;
    return absorb_into_extremum(an, &sum) ? sum : with_extrema_first(an, sum);
}
