/* Congruences: what an expression leaves when divided. A coefficient of 0 marks a constant. */
#include "ir/arith/engine.h"

#define ANY_INTEGER ((Congruence){1, 0})

static Congruence reduced(int64_t coefficient, int64_t base)
{
    if (coefficient == INT64_MIN || base == INT64_MIN)
        return ANY_INTEGER;
    coefficient = coefficient < 0 ? -coefficient : coefficient;
    return (Congruence){coefficient, coefficient ? floor_mod(base, coefficient) : base};
}

static Congruence add(Congruence a, int64_t coefficient, int64_t base)
{
    int64_t sum;
    if (__builtin_add_overflow(a.base, base, &sum))
        return ANY_INTEGER;
    return reduced(int_gcd(a.coefficient, coefficient), sum);
}

/* (p * x + r) * (q * y + s) = p * q * x * y + p * s * x + q * r * y + r * s */
static Congruence multiply(Congruence a, Congruence b)
{
    int64_t pq, ps, qr, rs;
    if (__builtin_mul_overflow(a.coefficient, b.coefficient, &pq) ||
        __builtin_mul_overflow(a.coefficient, b.base, &ps) ||
        __builtin_mul_overflow(b.coefficient, a.base, &qr) ||
        __builtin_mul_overflow(a.base, b.base, &rs) || ps == INT64_MIN || qr == INT64_MIN)
        return ANY_INTEGER;
    return reduced(int_gcd(pq, int_gcd(ps, qr)), rs);
}

static Congruence either(Congruence a, Congruence b)
{
    const Congruence apart = add(a, b.coefficient, -b.base);
    return reduced(int_gcd(apart.coefficient, apart.base), a.base);
}

static Congruence binary_congruence(Analyzer *an, const Expr *e)
{
    const Congruence a = congruence(an, e->a), b = congruence(an, e->b);
    switch (e->op) {
    case OP_ADD:
        return add(a, b.coefficient, b.base);
    case OP_SUB:
        return add(a, b.coefficient, -b.base);
    case OP_MUL:
        return multiply(a, b);
    case OP_FLOORDIV:
        if (b.coefficient != 0 || b.base <= 0 || a.coefficient % b.base != 0)
            return ANY_INTEGER;
        return reduced(a.coefficient / b.base, floor_div(a.base, b.base));
    case OP_MOD:
    case OP_FLOORMOD: { /* `a`, less some multiple of `b` */
        const int64_t step = int_gcd(b.coefficient, b.base);
        return step ? add(a, step, 0) : ANY_INTEGER;
    }
    case OP_MIN:
    case OP_MAX:
        return either(a, b);
    default:
        return ANY_INTEGER;
    }
}

static Congruence derive(Analyzer *an, const Expr *e)
{
    if (e->kind == EXPR_VAR) {
        const Fact *binding = binding_of(an, e);
        return binding && binding->kind == FACT_VALUE ? congruence(an, binding->value)
                                                      : ANY_INTEGER;
    }
    if (e->kind == EXPR_BINARY)
        return binary_congruence(an, e);
    if (e->kind == EXPR_SELECT)
        return either(congruence(an, e->b), congruence(an, e->c));
    if (e->kind == EXPR_CAST &&
        (e->a->dtype.bits <= e->dtype.bits || bounds_fit(const_bounds(an, e->a), e->dtype)))
        return congruence(an, e->a);
    return ANY_INTEGER;
}

Congruence congruence(Analyzer *an, const Expr *e)
{
    if (!dtype_is_index(e->dtype))
        return ANY_INTEGER;
    if (e->kind == EXPR_INT)
        return reduced(0, e->value);
    Memo *memo = e->depth > 3 ? memo_of(an, e) : NULL;
    if (memo && memo->has_congruence)
        return memo->congruence;
    Congruence result = derive(an, e);
    if (!(e->mentions & ~an->assumed))
        EACH (i, an->facts) {
            const Fact *fact = &an->facts.items[i];
            if (fact->subject == e && fact->kind == FACT_CONGRUENCE && result.coefficient != 0 &&
                fact->congruence.coefficient > result.coefficient)
                result = fact->congruence;
        }
    if (memo) {
        memo->congruence = result;
        memo->has_congruence = true;
    }
    return result;
}
