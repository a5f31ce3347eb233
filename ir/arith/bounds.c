/* Constant bounds, by interval arithmetic that saturates at the infinities. */
#include "ir/arith/engine.h"

static bool is_infinite(int64_t value)
{
    return value == BOUND_INFINITY || value <= -BOUND_INFINITY;
}

/* An end that saturated on the wrong side is still a bound, just short of the infinity. */
static Bounds between(int64_t min, int64_t max)
{
    return (Bounds){int_min(int_max(min, -BOUND_INFINITY), BOUND_INFINITY - 1),
                    int_max(max, 1 - BOUND_INFINITY)};
}

static Bounds intersect(Bounds a, Bounds b)
{
    const Bounds both = {int_max(a.min, b.min), int_min(a.max, b.max)};
    return both.min <= both.max ? both : a; /* facts that contradict each other: dead code */
}

static Bounds hull(Bounds a, Bounds b)
{
    return (Bounds){int_min(a.min, b.min), int_max(a.max, b.max)};
}

static Bounds negate(Bounds a)
{
    return (Bounds){-a.max, -a.min};
}

static int64_t add_ends(int64_t a, int64_t b)
{
    int64_t sum;
    if (is_infinite(a) || is_infinite(b))
        return is_infinite(a) ? a : b;
    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? -BOUND_INFINITY : BOUND_INFINITY;
    return sum;
}

/* No sum or product of two such overflows. */
static inline bool is_small(Bounds a)
{
    return (((uint64_t)a.min + (1U << 31)) | ((uint64_t)a.max + (1U << 31))) >> 32 == 0;
}

Bounds bounds_add(Bounds a, Bounds b)
{
    if (is_small(a) && is_small(b))
        return (Bounds){a.min + b.min, a.max + b.max};
    return between(add_ends(a.min, b.min), add_ends(a.max, b.max));
}

static int64_t multiply_ends(int64_t a, int64_t b)
{
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) != (b < 0) ? -BOUND_INFINITY : BOUND_INFINITY;
    return product;
}

static Bounds corners(Bounds a, Bounds b, int64_t (*apply)(int64_t, int64_t))
{
    const int64_t p = apply(a.min, b.min), q = apply(a.min, b.max);
    const int64_t r = apply(a.max, b.min), s = apply(a.max, b.max);
    return between(int_min(int_min(p, q), int_min(r, s)), int_max(int_max(p, q), int_max(r, s)));
}

Bounds bounds_multiply(Bounds a, Bounds b)
{
    if (a.min >= 0 && b.min >= 0 && a.min <= a.max && b.min <= b.max && is_small(a) && is_small(b))
        return (Bounds){a.min * b.min, a.max * b.max};
    return corners(a, b, multiply_ends);
}

static int64_t floordiv_ends(int64_t a, int64_t positive)
{
    return is_infinite(a) ? a : floor_div(a, positive);
}

static int64_t truncdiv_ends(int64_t a, int64_t positive)
{
    return is_infinite(a) ? a : a / positive;
}

/* A divisor is never 0, and a / b is -a / -b. */
static Bounds divide(Bounds a, Bounds b, int64_t (*apply)(int64_t, int64_t))
{
    if (b.min >= 0)
        return b.max > 0 ? corners(a, (Bounds){int_max(b.min, 1), b.max}, apply) : UNBOUNDED;
    const Bounds negative = divide(negate(a), (Bounds){int_max(-b.max, 1), -b.min}, apply);
    return b.max > 0 ? hull(negative, divide(a, (Bounds){1, b.max}, apply)) : negative;
}

static Bounds floormod(Bounds a, Bounds b)
{
    if (b.min < 0)
        return (Bounds){add_ends(b.min, 1), int_max(add_ends(b.max, -1), 0)};
    if (b.max == 0)
        return UNBOUNDED;
    if (a.min >= 0 && a.max < b.min)
        return a;
    if (b.min == b.max && !is_infinite(a.min) && !is_infinite(a.max) &&
        floor_div(a.min, b.min) == floor_div(a.max, b.min))
        return (Bounds){floor_mod(a.min, b.min), floor_mod(a.max, b.min)};
    const int64_t top = add_ends(b.max, -1);
    return (Bounds){0, a.min >= 0 ? int_min(a.max, top) : top};
}

/* Only the remainders that the congruence of `a` allows: (x * 4 + 1) % 8 lies in [1, 5]. */
static Bounds remainder_bounds(Analyzer *an, const Expr *a, Bounds divisor)
{
    const Bounds plain = floormod(const_bounds(an, a), divisor);
    if (divisor.min != divisor.max || divisor.min <= 0)
        return plain;
    const Congruence known = congruence(an, a);
    const int64_t step = int_gcd(known.coefficient, divisor.min);
    const int64_t first = floor_mod(known.base, step);
    return intersect(plain, (Bounds){first, divisor.min - step + first});
}

static Bounds truncmod(Bounds a, Bounds b)
{
    const int64_t top = int_max(add_ends(int_max(b.max, -b.min), -1), 0);
    return (Bounds){a.min >= 0 ? 0 : int_max(a.min, -top), a.max <= 0 ? 0 : int_min(a.max, top)};
}

static Bounds powers_of_two(Bounds exponent)
{
    return (Bounds){INT64_C(1) << exponent.min, INT64_C(1) << exponent.max};
}

static Bounds binary_bounds(Analyzer *an, const Expr *e)
{
    const Bounds a = const_bounds(an, e->a), b = const_bounds(an, e->b);
    const bool shifts_within = b.min >= 0 && b.max < e->dtype.bits - 1;
    switch (e->op) {
    case OP_ADD:
        return bounds_add(a, b);
    case OP_SUB:
        return bounds_add(a, negate(b));
    case OP_MUL:
        return bounds_multiply(a, b);
    case OP_DIV:
        return divide(a, b, truncdiv_ends);
    case OP_MOD:
        return truncmod(a, b);
    case OP_FLOORDIV:
        return divide(a, b, floordiv_ends);
    case OP_FLOORMOD:
        return remainder_bounds(an, e->a, b);
    case OP_MIN:
        return (Bounds){int_min(a.min, b.min), int_min(a.max, b.max)};
    case OP_MAX:
        return (Bounds){int_max(a.min, b.min), int_max(a.max, b.max)};
    case OP_SHL: {
        const Bounds shifted = shifts_within ? bounds_multiply(a, powers_of_two(b)) : UNBOUNDED;
        return bounds_fit(shifted, e->dtype) ? shifted : UNBOUNDED;
    }
    case OP_SHR:
        return shifts_within ? divide(a, powers_of_two(b), floordiv_ends) : UNBOUNDED;
    case OP_BIT_AND:
        if (a.min < 0 && b.min < 0)
            return UNBOUNDED;
        return (Bounds){0, a.min < 0 ? b.max : b.min < 0 ? a.max : int_min(a.max, b.max)};
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return a.min >= 0 && b.min >= 0 ? (Bounds){0, add_ends(a.max, b.max)} : UNBOUNDED;
    default:
        return UNBOUNDED;
    }
}

bool bounds_fit(Bounds bounds, DType dtype)
{
    return !is_infinite(bounds.min) && !is_infinite(bounds.max) && dtype_holds(dtype, bounds.min) &&
           dtype_holds(dtype, bounds.max);
}

/* The types that indices have count as unbounded. */
static Bounds type_bounds(DType dtype)
{
    if (dtype.code == TYPE_BOOL)
        return (Bounds){0, 1};
    if (dtype.code == TYPE_UINT)
        return (Bounds){0, dtype.bits < 63 ? (INT64_C(1) << dtype.bits) - 1 : BOUND_INFINITY};
    if (dtype.code != TYPE_INT || dtype.bits >= 32)
        return UNBOUNDED;
    const int64_t half = INT64_C(1) << (dtype.bits - 1);
    return (Bounds){-half, half - 1};
}

static Bounds operation_bounds(Analyzer *an, const Expr *e)
{
    if (e->kind == EXPR_BINARY)
        return e->op < OP_EQ ? binary_bounds(an, e) : UNBOUNDED;
    if (e->kind == EXPR_CAST || e->kind == EXPR_BROADCAST)
        return const_bounds(an, e->a);
    if (e->kind == EXPR_SELECT)
        return hull(const_bounds(an, e->b), const_bounds(an, e->c));
    if (expr_is_call(e, BUILTIN_IF_THEN_ELSE))
        return hull(const_bounds(an, e->args.items[1]), const_bounds(an, e->args.items[2]));
    if (expr_is_call(e, BUILTIN_VSCALE))
        return (Bounds){1, BOUND_INFINITY};
    if (e->kind == EXPR_RAMP) {
        const Bounds lanes = {0, add_ends(const_bounds(an, e->c).max, -1)};
        return bounds_add(const_bounds(an, e->a), bounds_multiply(const_bounds(an, e->b), lanes));
    }
    return UNBOUNDED;
}

static bool may_wrap(const Expr *e)
{
    if (e->dtype.code != TYPE_INT || e->dtype.bits < 32)
        return true;
    if (e->kind != EXPR_CAST)
        return false;
    const DType from = e->a->dtype;
    return from.bits > e->dtype.bits || (from.code != TYPE_INT && from.bits == e->dtype.bits);
}

static inline Bounds with_assumptions(const Analyzer *an, const Expr *e, Bounds bounds)
{
    if (e->mentions & ~an->assumed)
        return bounds;
    EACH (i, an->facts) {
        const Fact *fact = &an->facts.items[i];
        if (fact->subject == e && fact->kind == FACT_BOUNDS)
            bounds = intersect(bounds, fact->bounds);
    }
    return bounds;
}

static __attribute__((noinline)) Bounds compound_bounds(Analyzer *an, const Expr *e)
{
    Memo *memo = e->depth > 3 ? memo_of(an, e) : NULL;
    if (memo && memo->has_bounds)
        return memo->bounds;
    Bounds bounds = operation_bounds(an, e);
    if (may_wrap(e) && !bounds_fit(bounds, e->dtype))
        bounds = type_bounds(e->dtype);
    bounds = with_assumptions(an, e, bounds);
    if (memo) {
        memo->bounds = bounds;
        memo->has_bounds = true;
    }
    return bounds;
}

Bounds const_bounds(Analyzer *an, const Expr *e)
{
    if (e->kind == EXPR_INT)
        return e->dtype.code == TYPE_UINT && e->value < 0 ? between(BOUND_INFINITY, BOUND_INFINITY)
                                                          : between(e->value, e->value);
    if (!dtype_is_integer(e->dtype) && e->dtype.code != TYPE_BOOL)
        return UNBOUNDED;
    if (e->kind != EXPR_VAR)
        return compound_bounds(an, e);
    const Fact *binding = binding_of(an, e);
    return with_assumptions(an, e, binding ? binding->bounds : type_bounds(e->dtype));
}

static Bounds term_bounds(Analyzer *an, Term term)
{
    Bounds bounds = term.upper == NO_UPPER
                        ? const_bounds(an, term.index)
                        : remainder_bounds(an, term.index, (Bounds){term.upper, term.upper});
    if (term.lower != 1)
        bounds = divide(bounds, (Bounds){term.lower, term.lower}, floordiv_ends);
    if (!term_is_whole(term) && !(term.index->mentions & ~an->assumed)) {
        const Term digit = {term.index, term.lower, term.upper, 1};
        bounds = with_assumptions(an, term_expr(an, digit), bounds);
    }
    return bounds_multiply(bounds, between(term.scale, term.scale));
}

Bounds sum_bounds(Analyzer *an, Sum sum)
{
    Bounds bounds = {0, 0};
    Mentions mentions = 0;
    EACH (i, sum.terms) {
        bounds = bounds_add(bounds, term_bounds(an, sum.terms.items[i]));
        mentions |= sum.terms.items[i].index->mentions;
    }
    if (!(mentions & ~an->assumed))
        EACH (i, an->facts) {
            const Fact *fact = &an->facts.items[i];
            const int sign = fact->kind == FACT_NONNEGATIVE ? sum_alignment(sum, fact->sum) : 0;
            if (sign) {
                const Bounds known = between(-fact->sum.constant, BOUND_INFINITY);
                bounds = intersect(bounds, sign > 0 ? known : negate(known));
            }
        }
    return bounds_add(bounds, between(sum.constant, sum.constant));
}
