/* Comparisons of integers: decided where bounds do that, and otherwise tidied.
 *
 * Results use <, <=, == and != only. All rules are written for `a < b`; `a <= b` is the negation of
 * what `b < a` becomes. */
#include "ir/arith/engine.h"

/* Narrows the bounds of `apart` by the symbolic range of a variable in it. */
static Bounds within_range(Analyzer *an, Sum apart, Term term, Bounds bounds)
{
    const Fact *fact = term.index->kind == EXPR_VAR ? binding_of(an, term.index) : NULL;
    if (!fact || !term_is_whole(term) || (term.scale != 1 && term.scale != -1))
        return bounds;
    const Range range = fact->range;
    if (range.min->kind == EXPR_INT && range.extent->kind == EXPR_INT)
        return bounds;
    const Sum others = sum_plus(an, apart, sum_of_term(an, term), -1);
    const Sum at_first = sum_plus(an, others, sum_of(an, range.min), term.scale);
    const Sum at_end = sum_plus(an, at_first, sum_of(an, range.extent), term.scale);
    const int64_t last = checked_add(an, at_end.constant, -term.scale);
    const Sum *low = term.scale > 0 ? &at_first : &at_end;
    const Sum *high = term.scale > 0 ? &at_end : &at_first;
    const int64_t min = term.scale > 0 ? at_first.constant : last;
    const int64_t max = term.scale > 0 ? last : at_first.constant;
    if (low->terms.count == 0 && min > bounds.min)
        bounds.min = min;
    if (high->terms.count == 0 && max < bounds.max)
        bounds.max = max;
    return bounds;
}

static Bounds difference_bounds(Analyzer *an, Sum a, Sum b)
{
    const Sum apart = sum_plus(an, a, b, -1);
    Bounds bounds = sum_bounds(an, apart);
    if (a.terms.count == 0 || b.terms.count == 0)
        return bounds;
    const Bounds regrouped = sum_bounds(an, sum_regroup(an, apart));
    bounds.min = regrouped.min > bounds.min ? regrouped.min : bounds.min;
    bounds.max = regrouped.max < bounds.max ? regrouped.max : bounds.max;
    if (a.terms.count == 1)
        bounds = within_range(an, apart, a.terms.items[0], bounds);
    if (b.terms.count == 1) {
        Term term = b.terms.items[0];
        term.scale = -term.scale;
        bounds = within_range(an, apart, term, bounds);
    }
    return bounds;
}

static const Expr *compare_sums(Analyzer *an, Op op, Sum a, Sum b)
{
    return expr_binary(an->arena, op, sum_expr(an, a), sum_expr(an, b));
}

/* x * 4 + y < 16  =>  x < 4, when y is a digit below 4. */
static const Expr *drop_low_digits(Analyzer *an, Sum a, Sum b)
{
    const Sum apart = sum_plus(an, a, b, -1), zero = {.dtype = a.dtype};
    int64_t step = 0;
    EACH (i, apart.terms)
        if (apart.terms.items[i].scale != 1)
            step = int_gcd(step, apart.terms.items[i].scale);
    if (step > 1 && apart.constant != 1)
        step = int_gcd(step, apart.constant);
    if (step <= 1)
        return NULL;
    Sum high, low;
    sum_partition(an, apart, step, &high, &low);
    const Bounds bounds = sum_bounds(an, low);
    if (bounds.min >= 0 && bounds.max < step)
        return compare_sums(an, OP_LT, high, zero);
    if (!sum_is_term(low))
        return NULL;
    const Term digit = low.terms.items[0];
    if (digit.scale != 1 || digit.upper == NO_UPPER || digit.upper / digit.lower % step != 0)
        return NULL;
    const Sum carry = sum_floordiv(an, low, (Sum){.constant = step, .dtype = a.dtype});
    return compare_sums(an, OP_LT, sum_plus(an, high, carry, 1), zero);
}

/* Undoes a multiplication or a division of one side when the other is a constant. */
static const Expr *unwrap(Analyzer *an, const Expr *a, const Expr *b)
{
    const bool on_left = b->kind == EXPR_INT;
    const Expr *side = on_left ? a : b, *limit = on_left ? b : a;
    const bool scales = expr_is_op_by_int(side, OP_MUL);
    if (limit->kind != EXPR_INT || (!scales && !expr_is_op_by_int(side, OP_FLOORDIV)) ||
        side->b->value <= 0)
        return NULL;
    const int64_t c = side->b->value;
    /* The least value that is not below the limit, or that is above it. */
    int64_t least = checked_add(an, limit->value, !on_left);
    least = scales ? -floor_div(-least, c) : checked_multiply(an, least, c);
    const Expr *bound = checked_int(an, side->dtype, checked_add(an, least, -!on_left));
    return expr_binary(an->arena, OP_LT, on_left ? side->a : bound, on_left ? bound : side->a);
}

/* min(x, y) < z  =>  x < z or y < z */
static const Expr *split_extremum(Arena *arena, const Expr *a, const Expr *b)
{
    if (expr_is_extremum(a))
        return expr_binary(arena, a->op == OP_MIN ? OP_OR : OP_AND,
                           expr_binary(arena, OP_LT, a->a, b), expr_binary(arena, OP_LT, a->b, b));
    if (expr_is_extremum(b))
        return expr_binary(arena, b->op == OP_MIN ? OP_AND : OP_OR,
                           expr_binary(arena, OP_LT, a, b->a), expr_binary(arena, OP_LT, a, b->b));
    return NULL;
}

static bool only_subtracts(Sum sum)
{
    return sum.terms.count && sum.terms.items[0].scale < 0;
}

/* Leaves one constant: alone on a side, or else added. */
static const Expr *gather_constants(Analyzer *an, Sum a, Sum b)
{
    if (only_subtracts(a) || only_subtracts(b)) {
        const Sum from = only_subtracts(a) ? a : b, moved = sum_slice(from, 0, from.terms.count);
        return compare_sums(an, OP_LT, sum_plus(an, a, moved, -1), sum_plus(an, b, moved, -1));
    }
    const int64_t slack = checked_add(an, b.constant, -a.constant), old = a.constant;
    const bool on_left = b.terms.count && (a.terms.count == 0 || slack < 0);
    a.constant = on_left ? -slack : 0;
    b.constant = on_left ? 0 : slack;
    if (slack == 1 && a.terms.count && b.terms.count) {
        b.constant = 0;
        return compare_sums(an, OP_LE, a, b);
    }
    return a.constant == old ? NULL : compare_sums(an, OP_LT, a, b);
}

/* A tidier equivalent of a < b, or NULL. */
static const Expr *tidy_less(Analyzer *an, const Expr *a, const Expr *b, Sum x, Sum y)
{
    Arena *arena = an->arena;
    SharedOperand found;
    if (find_shared_operand(an, a, b, &found))
        return expr_binary(arena, found.negated ? OP_GT : OP_LT, found.a, found.b);
    if (expr_is_op_by_int(a, OP_MUL) && expr_is_op(b, OP_MUL) && a->b == b->b && a->b->value > 0)
        return expr_binary(arena, OP_LT, a->a, b->a);
    /* x // 4 * 4 < x  =>  0 < x % 4 */
    if (sum_is_term(x) && x.terms.items[0].lower > 1 && y.terms.count == 1) {
        const Sum apart = sum_regroup(an, sum_plus(an, x, y, -1));
        if (apart.terms.count == 1)
            return compare_sums(an, OP_LT, apart, (Sum){.dtype = x.dtype});
    }
    const Expr *e = unwrap(an, a, b);
    e = e ? e : split_extremum(arena, a, b);
    return e ? e : gather_constants(an, x, y);
}

static const Expr *simplify_less(Analyzer *an, const Expr *a, const Expr *b)
{
    const Sum x = sum_of(an, a), y = sum_of(an, b);
    const Bounds apart = difference_bounds(an, x, y);
    if (apart.max < 0 || apart.min >= 0)
        return expr_bool(an->arena, apart.max < 0);
    const Expr *e = drop_low_digits(an, x, y);
    e = e ? e : tidy_less(an, a, b, x, y);
    return e ? simplify_pass(an, e) : expr_binary(an->arena, OP_LT, a, b);
}

static bool never_equal(Analyzer *an, const Expr *a, const Expr *b)
{
    return congruence(an, expr_binary(an->arena, OP_SUB, a, b)).base != 0;
}

static const Expr *simplify_at_most(Analyzer *an, const Expr *a, const Expr *b)
{
    const Sum x = sum_of(an, a), y = sum_of(an, b);
    const Bounds apart = difference_bounds(an, x, y);
    if (apart.max <= 0 || apart.min > 0)
        return expr_bool(an->arena, apart.max <= 0);
    const Expr *e = unwrap(an, b, a);
    if (!e && (e = tidy_less(an, b, a, y, x)))
        e = simplify_pass(an, e);
    if (e)
        return simplify_pass(an, negation(an, e));
    if (apart.min == 0)
        return simplify_comparison(an, OP_EQ, a, b);
    return expr_binary(an->arena, never_equal(an, a, b) ? OP_LT : OP_LE, a, b);
}

static const Expr *simplify_equality(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    Arena *arena = an->arena;
    Sum x = sum_of(an, a), y = sum_of(an, b);
    const Bounds apart = difference_bounds(an, x, y);
    if (apart.min > 0 || apart.max < 0 || never_equal(an, a, b))
        return expr_bool(arena, op == OP_NE);
    if (apart.min == 0 && apart.max == 0)
        return expr_bool(arena, op == OP_EQ);
    if (op == OP_NE && (apart.min == 0 || apart.max == 0))
        return apart.max == 0 ? simplify_less(an, a, b) : simplify_less(an, b, a);
    if (a->kind == EXPR_INT && b->kind != EXPR_INT)
        return simplify_equality(an, op, b, a);
    if (b->kind != EXPR_INT)
        return expr_binary(arena, op, a, b);
    if (b->value == 0 && expr_is_op(a, OP_MUL))
        return simplify_pass(an, expr_binary(arena, op == OP_EQ ? OP_OR : OP_AND,
                                             expr_binary(arena, op, a->a, b),
                                             expr_binary(arena, op, a->b, b)));
    y.constant = checked_add(an, y.constant, -x.constant);
    x.constant = 0;
    if (only_subtracts(x)) {
        x = sum_plus(an, (Sum){.dtype = x.dtype}, x, -1);
        y.constant = -y.constant;
    }
    return compare_sums(an, op, x, y);
}

const Expr *simplify_comparison(Analyzer *an, Op op, const Expr *a, const Expr *b)
{
    if (op == OP_GT || op == OP_GE)
        return simplify_comparison(an, op == OP_GT ? OP_LT : OP_LE, b, a);
    if (a->kind == EXPR_INT && b->kind == EXPR_INT)
        return expr_op(an->arena, op, a, b);
    if (!dtype_is_index(a->dtype))
        return expr_binary(an->arena, op, a, b);
    return op == OP_LT   ? simplify_less(an, a, b)
           : op == OP_LE ? simplify_at_most(an, a, b)
                         : simplify_equality(an, op, a, b);
}
