/* Quotients and remainders by products of sizes, in a form in which equal ones meet: what the
 * divisor divides is taken out, shared factors are cancelled, and a remainder is written by its
 * quotient. */
#include "ir/arith/polynomial.h"

static const Expr *monomial_expr(Arena *arena, const Monomial *m, DType dtype)
{
    const Expr *product = expr_int(arena, dtype, m->coefficient);
    for (int i = 0; i < m->degree; i++)
        product = expr_mul(arena, product, m->atoms[i]);
    return product;
}

static const Expr *poly_expr(Arena *arena, Polynomial p)
{
    const Expr *sum = expr_int(arena, DT_INT64, p.constant);
    EACH (i, p.monomials)
        sum = expr_add(arena, sum, monomial_expr(arena, &p.monomials.items[i], DT_INT64));
    return sum;
}

/* The proofs in between reset the flag of overflow. */
typedef struct {
    Analyzer *an;
    bool overflowed;
} Canceller;

static Polynomial checked(Canceller *c, Polynomial p)
{
    c->overflowed |= c->an->overflowed;
    return p;
}

static bool is_positive_monomial(Canceller *c, const Expr *e, Monomial *m)
{
    const Polynomial p = checked(c, poly_of(c->an, e, false));
    if (p.monomials.count + (p.constant != 0) != 1)
        return false;
    *m = p.constant ? (Monomial){.coefficient = p.constant} : p.monomials.items[0];
    for (int i = 0; i < m->degree; i++)
        if (const_bounds(c->an, m->atoms[i]).min < 1)
            return false;
    return m->coefficient > 0;
}

/* The monomials of `a` that are multiples of `b`, divided by it. */
static Polynomial exact_part(Analyzer *an, Polynomial a, const Monomial *b)
{
    Polynomial rest, part = {0};
    for (int i = 0; i < b->degree; i++)
        poly_isolate(an, a, b->atoms[i], &a, &rest);
    part.constant = a.constant % b->coefficient ? 0 : a.constant / b->coefficient;
    EACH (i, a.monomials)
        if (a.monomials.items[i].coefficient % b->coefficient == 0) {
            PUSH(an->arena, part.monomials, a.monomials.items[i]);
            LAST(part.monomials).coefficient /= b->coefficient;
        }
    return part;
}

static const Expr *quotient(Canceller *c, const Expr *dividend, Monomial b)
{
    Analyzer *an = c->an;
    Arena *arena = an->arena;
    const Expr *divisor = monomial_expr(arena, &b, DT_INT64);
    const Polynomial a = poly_of(an, dividend, false), whole = exact_part(an, a, &b);
    const Polynomial left =
        checked(c, poly_add(an, a, poly_multiply(an, whole, poly_of(an, divisor, false)), -1));
    const Expr *outside = poly_expr(arena, whole), *inside = poly_expr(arena, left);
    if (can_prove_within(an, inside, divisor))
        return outside;
    for (int i = 0; i < b.degree; i++) {
        Polynomial high, low;
        poly_isolate(an, left, b.atoms[i], &high, &low);
        if (!can_prove_within(an, poly_expr(arena, low), b.atoms[i]))
            continue;
        for (b.degree--; i < b.degree; i++)
            b.atoms[i] = b.atoms[i + 1];
        return expr_add(arena, outside, quotient(c, poly_expr(arena, high), b));
    }
    const Monomial *only =
        left.monomials.count == 1 && !left.constant ? left.monomials.items : NULL;
    Monomial both;
    if (only && only->coefficient == 1 && only->degree == 1 &&
        expr_is_op(only->atoms[0], OP_FLOORDIV) &&
        is_positive_monomial(c, expr_mul(arena, only->atoms[0]->b, divisor), &both))
        return expr_add(arena, outside, quotient(c, only->atoms[0]->a, both));
    return expr_add(arena, outside, expr_floordiv(arena, inside, divisor));
}

static const Expr *cancel(Canceller *c, const Expr *e)
{
    Arena *arena = c->an->arena;
    if (!(e->holds & HAS_DIVISION) || e->kind >= EXPR_LOAD)
        return e;
    if (e->kind == EXPR_CAST && dtype_is_index(e->a->dtype) && dtype_is_index(e->dtype) &&
        e->dtype.bits >= 32)
        return cancel(c, e->a);
    if (e->kind != EXPR_BINARY)
        return e->kind == EXPR_NOT ? expr_not(arena, cancel(c, e->a)) : e;
    if (e->op < OP_EQ && !(dtype_is_index(e->dtype) && e->dtype.bits >= 32))
        return e;
    const Expr *a = cancel(c, e->a), *b = cancel(c, e->b);
    Monomial m;
    if ((e->op != OP_FLOORDIV && e->op != OP_FLOORMOD) || !is_positive_monomial(c, b, &m))
        return expr_op(arena, e->op, a, b);
    const Expr *q = quotient(c, a, m);
    return e->op == OP_FLOORDIV ? q : expr_sub(arena, a, expr_mul(arena, q, b));
}

const Expr *cancel_sizes(Analyzer *an, const Expr *e)
{
    Canceller c = {an, false};
    an->overflowed = false;
    const Expr *result = cancel(&c, e);
    return c.overflowed ? e : result;
}
