/* Quotients and remainders of sums. Both round down, so no identity here depends on the sign of the
 * dividend. */
#include "ir/arith/engine.h"

static Sum constant_sum(Sum like, int64_t value)
{
    return (Sum){.constant = value, .dtype = like.dtype};
}

static Sum opaque(Analyzer *an, Op op, Sum a, Sum b)
{
    return sum_of_atom(an, expr_binary(an->arena, op, sum_expr(an, a), sum_expr(an, b)));
}

static bool has_fixed_quotient(Analyzer *an, Sum a, int64_t divisor, int64_t *quotient)
{
    const Bounds bounds = sum_bounds(an, a);
    *quotient = floor_div(bounds.min, divisor);
    return bounds.min != -BOUND_INFINITY && bounds.max != BOUND_INFINITY &&
           *quotient == floor_div(bounds.max, divisor);
}

static Sum divide(Analyzer *an, Sum a, int64_t divisor);
static Sum reduce(Analyzer *an, Sum a, int64_t divisor);

static bool has_multiple(Sum a, int64_t divisor)
{
    EACH (i, a.terms)
        if (a.terms.items[i].scale % divisor == 0)
            return true;
    return false;
}

/* (x % u // l * s) // (s * k)  =>  x % u // (l * k) */
static bool divide_digit(Analyzer *an, Term digit, int64_t divisor, Sum *result)
{
    if (digit.scale < 0 || divisor % digit.scale != 0)
        return false;
    const int64_t lower = checked_multiply(an, digit.lower, divisor / digit.scale);
    if (digit.upper != NO_UPPER) {
        if (digit.upper % lower != 0)
            return false;
        const Sum index = sum_of(an, digit.index);
        if (index.terms.count > 1 && has_multiple(index, lower)) {
            *result = reduce(an, divide(an, index, lower), digit.upper / lower);
            return true;
        }
    }
    *result = sum_of_term(an, (Term){digit.index, lower, digit.upper, 1});
    return true;
}

/* (x * s + y) // (s * k)  =>  x // k, when y stays below s. */
static bool drop_low_digits(Analyzer *an, Sum a, int64_t divisor, Sum *result)
{
    const int64_t carry = a.constant > 0 ? a.constant / divisor : 0;
    a.constant -= carry * divisor;
    EACH (i, a.terms) {
        const int64_t step = a.terms.items[i].scale;
        if (step <= 1 || divisor % step != 0)
            continue;
        Sum high, low;
        sum_partition(an, a, step, &high, &low);
        low.constant = a.constant;
        high.constant = 0;
        int64_t quotient;
        if (high.terms.items[0].scale == 1 && has_fixed_quotient(an, low, step, &quotient) &&
            quotient == 0) {
            *result = divide(an, high, divisor / step);
            result->constant = checked_add(an, result->constant, carry);
            return true;
        }
    }
    return false;
}

/* (x * 9 + y) // 8  =>  x, when x + y stays below 8. */
static bool divide_without_carry(Analyzer *an, Sum a, int64_t divisor, Sum *result)
{
    Term first = a.terms.items[0];
    if (first.scale <= divisor)
        return false;
    first.scale /= divisor;
    *result = sum_of_term(an, first);
    return has_fixed_quotient(an, sum_plus(an, a, *result, -divisor), divisor, &result->constant);
}

/* No term of `a` is a multiple of `divisor`. */
static Sum divide_rest(Analyzer *an, Sum a, int64_t divisor)
{
    int64_t quotient;
    Sum result;
    if (has_fixed_quotient(an, a, divisor, &quotient))
        return constant_sum(a, quotient);
    if (a.terms.count == 0)
        return constant_sum(a, floor_div(a.constant, divisor));
    const Term first = a.terms.items[0];
    if (sum_is_term(a) && divide_digit(an, first, divisor, &result))
        return result;
    if (an->pass == PASS_REWRITE) {
        /* (x * s + s) // (s * k)  =>  (x + 1) // k */
        if (a.terms.count == 1 && a.constant > 1 && a.constant == first.scale &&
            divisor % first.scale == 0) {
            sum_partition(an, a, first.scale, &a, &result);
            return divide(an, a, divisor / first.scale);
        }
        /* (x % 2 + 1) // 2  =>  x % 2 */
        if (a.terms.count == 1 && a.constant == 1 && divisor == 2 && first.scale == 1 &&
            first.upper / first.lower == 2)
            return sum_slice(a, 0, 1);
        if (!sum_is_term(a) && drop_low_digits(an, a, divisor, &result))
            return result;
        if (divide_without_carry(an, a, divisor, &result))
            return result;
        /* (x // l + c) // d  =>  (x + c * l) // (l * d) */
        if (a.terms.count == 1 && first.scale == 1 && first.lower > 1 && first.upper == NO_UPPER)
            return divide(
                an, sum_plus(an, sum_of(an, first.index), constant_sum(a, a.constant), first.lower),
                checked_multiply(an, first.lower, divisor));
    }
    return sum_of_term(an, (Term){sum_expr(an, a), divisor, NO_UPPER, 1});
}

static Sum divide(Analyzer *an, Sum a, int64_t divisor)
{
    Sum quotient, rest;
    sum_partition(an, a, divisor, &quotient, &rest);
    return sum_is_zero(rest) ? quotient : sum_plus(an, quotient, divide_rest(an, rest, divisor), 1);
}

/* (x % u // l * s) % (s * k)  =>  x % (l * k) // l * s, when l * k divides u. */
static bool reduce_digit(Analyzer *an, Term digit, int64_t divisor, Sum *result)
{
    if (digit.scale < 0 || divisor % digit.scale != 0)
        return false;
    const int64_t upper = checked_multiply(an, digit.lower, divisor / digit.scale);
    if (digit.upper == NO_UPPER) {
        *result = sum_of_term(an, (Term){digit.index, digit.lower, upper, digit.scale});
        return true;
    }
    if (digit.upper % upper != 0)
        return false;
    const Sum slice = divide(an, reduce(an, sum_of(an, digit.index), upper), digit.lower);
    *result = sum_plus(an, constant_sum(slice, 0), slice, digit.scale);
    return true;
}

/* (x * s + y) % (s * k)  =>  x % k * s + y, when the last term, y, stays below s. */
static bool keep_low_digit(Analyzer *an, Sum a, int64_t divisor, Sum *result)
{
    const int64_t step = a.terms.items[0].scale;
    const int count = sum_length(a) - 1;
    if (count == 0 || step <= 1 || divisor % step != 0 || a.terms.items[count - 1].scale != step)
        return false;
    Sum high, low;
    int64_t quotient;
    sum_partition(an, a, step, &high, &low);
    if (sum_length(low) != 1 || !has_fixed_quotient(an, low, step, &quotient) || quotient != 0)
        return false;
    *result = sum_plus(an, low, reduce(an, high, divisor / step), step);
    return true;
}

static Sum reduce(Analyzer *an, Sum a, int64_t divisor)
{
    Sum multiples, rest, result;
    int64_t quotient;
    sum_partition(an, a, divisor, &multiples, &rest);
    rest.constant = floor_mod(rest.constant, divisor);
    if (rest.terms.count == 0)
        return rest;
    if (has_fixed_quotient(an, rest, divisor, &quotient))
        return sum_plus(an, rest, constant_sum(a, quotient), -divisor);
    if (sum_is_term(rest)) {
        Term digit = rest.terms.items[0];
        if (an->pass == PASS_REWRITE && digit.scale > divisor) {
            digit.scale %= divisor;
            return reduce(an, sum_of_term(an, digit), divisor);
        }
        if (!term_is_whole(digit) || digit.scale != 1)
            if (reduce_digit(an, digit, divisor, &result))
                return result;
    }
    if (an->pass == PASS_REWRITE && keep_low_digit(an, rest, divisor, &result))
        return result;
    const Expr *index = sum_expr(an, rest);
    const Congruence known = congruence(an, index);
    if (known.coefficient % divisor == 0)
        return constant_sum(a, floor_mod(known.base, divisor));
    return sum_of_term(an, (Term){index, 1, divisor, 1});
}

/* The cofactor, if `term` is written as `divisor` times something. */
static const Expr *written_cofactor(Analyzer *an, Term term, Sum divisor)
{
    if (sum_is_term(divisor) && divisor.terms.items[0].scale == term.scale) {
        Term unscaled = divisor.terms.items[0];
        unscaled.scale = term.scale = 1;
        divisor = sum_of_term(an, unscaled);
    }
    const Expr *e = term_expr(an, term), *d = sum_expr(an, divisor);
    if (e == d)
        return expr_int(an->arena, e->dtype, 1);
    return !expr_is_op(e, OP_MUL) ? NULL : e->b == d ? e->a : e->a == d ? e->b : NULL;
}

/* (x * n + y) // n  =>  x + y // n */
static bool divide_by_size(Analyzer *an, Sum a, Sum b, Sum *result)
{
    if (sum_length(a) < 2 || sum_bounds(an, b).min < 0)
        return false;
    EACH (i, a.terms) {
        const bool is_last = i == sum_length(a) - 1;
        if (!is_last && sum_length(a) > 2)
            continue;
        const Expr *cofactor = written_cofactor(an, a.terms.items[i], b);
        if (!cofactor)
            continue;
        const Sum rest = sum_floordiv(an, sum_plus(an, a, sum_slice(a, i, i + 1), -1), b);
        const Sum whole = sum_of(an, cofactor);
        *result = is_last ? sum_plus(an, rest, whole, 1) : sum_plus(an, whole, rest, 1);
        return true;
    }
    return false;
}

Sum sum_floordiv(Analyzer *an, Sum a, Sum b)
{
    Sum common, result;
    if (b.terms.count == 0 && b.constant > 0)
        return divide(an, a, b.constant);
    if (sum_is_zero(b))
        return opaque(an, OP_FLOORDIV, a, b);
    if (a.terms.count == 0 && (b.terms.count == 0 || a.constant == 0))
        return constant_sum(a, a.constant ? floor_div(a.constant, b.constant) : 0);
    if (cancel_common_factors(an, &a, &b, &common))
        return sum_floordiv(an, a, b);
    if (an->pass == PASS_REWRITE && b.terms.count && divide_by_size(an, a, b, &result))
        return result;
    return opaque(an, OP_FLOORDIV, a, b);
}

Sum sum_floormod(Analyzer *an, Sum a, Sum b)
{
    Sum common;
    if (b.terms.count == 0 && b.constant > 0)
        return reduce(an, a, b.constant);
    if (sum_is_zero(b))
        return opaque(an, OP_FLOORMOD, a, b);
    if (a.terms.count == 0 && (b.terms.count == 0 || a.constant == 0))
        return constant_sum(a, a.constant ? floor_mod(a.constant, b.constant) : 0);
    if (cancel_common_factors(an, &a, &b, &common))
        return sum_multiply(an, sum_floormod(an, a, b), common);
    /* (x * n * 4 + y) % (n * 4)  =>  y % (n * 4) */
    if (an->pass == PASS_REWRITE && sum_length(a) == 2 && sum_is_term(b) &&
        b.terms.items[0].scale > 1 && written_cofactor(an, a.terms.items[0], b))
        return sum_floormod(an, sum_plus(an, a, sum_slice(a, 0, 1), -1), b);
    const Bounds bounds = sum_bounds(an, a);
    if (bounds.min >= 0 && bounds.max < sum_bounds(an, b).min)
        return a;
    return opaque(an, OP_FLOORMOD, a, b);
}
