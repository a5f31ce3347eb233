/* Products of non-constants. They are not multiplied out: `(i + 1) * n` stays as it is, with its
 * factors in the order written and any constant last. */
#include "ir/arith/engine.h"

static void collect_factors(Arena *arena, const Expr *e, Exprs *factors)
{
    if (expr_is_op(e, OP_MUL) && e->b->kind != EXPR_INT) {
        collect_factors(arena, e->a, factors);
        collect_factors(arena, e->b, factors);
    } else {
        PUSH(arena, *factors, e);
    }
}

/* Appends the factors of `sum` but for a positive constant one, which is the result. */
static int64_t split_factors(Analyzer *an, Sum sum, Exprs *factors)
{
    int64_t scale = 1;
    if (sum.terms.count == 0 && sum.constant > 0)
        return sum.constant;
    if (sum_is_term(sum) && sum.terms.items[0].scale > 0) {
        Term term = sum.terms.items[0];
        scale = term.scale;
        term.scale = 1;
        collect_factors(an->arena, term_expr(an, term), factors);
    } else {
        PUSH(an->arena, *factors, sum_expr(an, sum));
    }
    return scale;
}

/* NULLs among the factors are skipped. */
static Sum join_factors(Analyzer *an, DType dtype, Exprs factors, int64_t scale)
{
    const Expr *product = NULL;
    int count = 0;
    EACH (i, factors)
        if (factors.items[i])
            product = count++ ? expr_binary(an->arena, OP_MUL, product, factors.items[i])
                              : factors.items[i];
    if (count > 1)
        return sum_of_term(an, (Term){product, 1, NO_UPPER, scale});
    const Sum zero = {.dtype = dtype}, one = {.constant = 1, .dtype = dtype};
    return sum_plus(an, zero, product ? sum_of(an, product) : one, scale);
}

Sum sum_multiply(Analyzer *an, Sum a, Sum b)
{
    if (a.terms.count == 0 || b.terms.count == 0)
        return sum_plus(an, (Sum){.dtype = a.dtype}, b.terms.count ? b : a,
                        b.terms.count ? a.constant : b.constant);
    Exprs factors = {0};
    const int64_t scale = split_factors(an, a, &factors);
    const int64_t total = checked_multiply(an, scale, split_factors(an, b, &factors));
    return join_factors(an, a.dtype, factors, total);
}

bool cancel_common_factors(Analyzer *an, Sum *a, Sum *b, Sum *common)
{
    Exprs above = {0}, below = {0}, shared = {0};
    const int64_t scale_above = split_factors(an, *a, &above);
    const int64_t scale_below = split_factors(an, *b, &below);
    const int64_t scale = int_gcd(scale_above, scale_below);
    EACH (i, below) {
        const int at = exprs_find(above, below.items[i]);
        if (at >= 0) {
            PUSH(an->arena, shared, below.items[i]);
            above.items[at] = below.items[i] = NULL;
        }
    }
    if (shared.count == 0 && scale == 1)
        return false;
    *common = join_factors(an, a->dtype, shared, scale);
    *a = join_factors(an, a->dtype, above, scale_above / scale);
    *b = join_factors(an, b->dtype, below, scale_below / scale);
    return true;
}

static const Expr *cofactor(Arena *arena, const Expr *e, const Expr *factor)
{
    if (e == factor)
        return expr_int(arena, e->dtype, 1);
    return !expr_is_op(e, OP_MUL) ? NULL : e->b == factor ? e->a : e->a == factor ? e->b : NULL;
}

/* x * n + y * n  =>  (x + y) * n */
const Expr *factor_out(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    const bool is_product = expr_is_op(a, OP_MUL);
    const Expr *candidates[] = {a, is_product ? a->a : a, is_product ? a->b : a};
    for (int i = 0; i < COUNT_OF(candidates); i++) {
        const Expr *factor = candidates[i];
        const Expr *x = cofactor(an->arena, a, factor), *y = cofactor(an->arena, b, factor);
        if (factor->kind != EXPR_INT && y)
            return expr_binary(an->arena, OP_MUL, expr_binary(an->arena, op, x, y), factor);
    }
    return NULL;
}
