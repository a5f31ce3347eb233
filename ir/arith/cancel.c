/* Quotients and remainders by products of sizes, in a form in which equal ones meet: what the
 * divisor divides is taken out, shared factors are cancelled, and a remainder is written by its
 * quotient. */
#include "ir/arith/polynomial.h"

#include "ir/query.h"
#include "ir/subst.h"

static const Expr *monomial_expr(Arena *arena, const Monomial *m, DType dtype)
{
    const Expr *product = expr_int(arena, dtype, m->coefficient);
    for (int i = 0; i < m->degree; i++)
        product = expr_mul(arena, product, m->atoms[i]);
    return product;
}

/* Equal polynomials give one expression. */
static const Expr *poly_expr(Arena *arena, Polynomial p)
{
    Exprs terms = {0};
    EACH (i, p.monomials) {
        const Expr *term = monomial_expr(arena, &p.monomials.items[i], DT_INT64);
        PUSH(arena, terms, term);
        for (int at = i; at > 0 && terms.items[at - 1]->hash > term->hash; at--) {
            terms.items[at] = terms.items[at - 1];
            terms.items[at - 1] = term;
        }
    }
    const Expr *sum = expr_int(arena, DT_INT64, p.constant);
    EACH (i, terms)
        sum = expr_add(arena, sum, terms.items[i]);
    return sum;
}

const Expr *exact_quotient(Analyzer *an, const Expr *a, const Expr *divisor)
{
    a = simplify(an, a);
    divisor = simplify(an, divisor);
    an->overflowed = false;
    Polynomial rest;
    const Polynomial whole =
        poly_divide(an, poly_of(an, a, true), poly_of(an, divisor, false), &rest);
    return rest.monomials.count || rest.constant || an->overflowed
               ? NULL
               : expr_convert(an->arena, a->dtype, poly_expr(an->arena, whole));
}

/* The proofs in between reset the flag of overflow. */
typedef struct {
    Analyzer *an;
    bool takes_constants; /* as divisors, even where no size is one */
    bool overflowed;
} Canceller;

static Polynomial checked(Canceller *c, Polynomial p)
{
    c->overflowed |= c->an->overflowed;
    return p;
}

/* A positive constant times positive sizes, which may be sums: n * 8 + 8 is 8 times n + 1. */
typedef struct {
    int64_t scale;
    Exprs sizes;
} Divisor;

static bool add_factors(Canceller *c, const Expr *e, Divisor *d)
{
    Analyzer *an = c->an;
    if (expr_is_op(e, OP_MUL))
        return add_factors(c, e->a, d) && add_factors(c, e->b, d);
    Polynomial p = checked(c, poly_of(an, e, false)), rest;
    int64_t content = int_gcd(p.constant, 0);
    EACH (i, p.monomials)
        content = int_gcd(content, p.monomials.items[i].coefficient);
    if (content <= 0 || __builtin_mul_overflow(d->scale, content, &d->scale))
        return false;
    p = checked(c, poly_divide(an, p, POLY_CONSTANT(content), &rest));
    const Expr *size = poly_expr(an->arena, p);
    if (expr_is_op(size, OP_MUL))
        return size->a->kind != EXPR_INT && add_factors(c, size, d);
    if (size->kind != EXPR_INT)
        PUSH(an->arena, d->sizes, size);
    return can_prove(an, expr_op_int(an->arena, OP_GE, size, 1));
}

static const Expr *divisor_expr(Arena *arena, Divisor d)
{
    const Expr *product = expr_int(arena, DT_INT64, d.scale);
    EACH (i, d.sizes)
        product = expr_mul(arena, product, d.sizes.items[i]);
    return product;
}

static const Expr *quotient(Canceller *c, const Expr *dividend, Divisor b)
{
    Analyzer *an = c->an;
    Arena *arena = an->arena;
    const Polynomial product = checked(c, poly_of(an, divisor_expr(arena, b), false));
    Polynomial left;
    const Polynomial whole =
        checked(c, poly_divide(an, poly_of(an, dividend, false), product, &left));
    const Expr *outside = poly_expr(arena, whole), *inside = poly_expr(arena, left),
               *divisor = poly_expr(arena, product);
    if (can_prove_within(an, inside, divisor))
        return outside;
    EACH (i, b.sizes) {
        Polynomial low;
        const Polynomial high =
            checked(c, poly_divide(an, left, poly_of(an, b.sizes.items[i], false), &low));
        if (!can_prove_within(an, poly_expr(arena, low), b.sizes.items[i]))
            continue;
        REMOVE(arena, b.sizes, i);
        return expr_add(arena, outside, quotient(c, poly_expr(arena, high), b));
    }
    const Monomial *only =
        left.monomials.count == 1 && !left.constant ? left.monomials.items : NULL;
    Divisor both = b;
    if (only && only->coefficient == 1 && only->degree == 1 &&
        expr_is_op(only->atoms[0], OP_FLOORDIV) && add_factors(c, only->atoms[0]->b, &both))
        return expr_add(arena, outside, quotient(c, only->atoms[0]->a, both));
    return expr_add(arena, outside, expr_floordiv(arena, inside, divisor));
}

/* x // 4 * 4 + x % 4 is x. Where x is a sum, the simplifier would first take its terms apart. */
static const Expr *with_digits_joined(Analyzer *an, const Expr *e)
{
    Arena *arena = an->arena;
    const Exprs parts = find_subexprs(arena, e, (NodeQuery){.kinds = KIND(EXPR_BINARY)});
    const Expr *whole = NULL;
    EACH (i, parts) {
        const Expr *part = parts.items[i];
        if (expr_is_op_by_int(part, OP_FLOORMOD) && expr_is_op(part->a, OP_ADD) &&
            (!whole || part->a->size > whole->size))
            whole = part->a;
    }
    if (!whole)
        return e;
    const Expr *name = expr_var(arena, "whole", whole->dtype);
    return expr_subst_var(arena, simplify(an, expr_replace(arena, e, EXPRS(whole), EXPRS(name))),
                          name, whole);
}

static const Expr *cancel(Canceller *c, const Expr *e)
{
    Arena *arena = c->an->arena;
    if (!(c->takes_constants || e->holds & HAS_DIVISION) || e->kind >= EXPR_LOAD)
        return e;
    if (e->kind == EXPR_CAST && dtype_is_index(e->a->dtype) && dtype_is_index(e->dtype) &&
        e->dtype.bits >= 32)
        return cancel(c, e->a);
    if (e->kind != EXPR_BINARY)
        return e->kind == EXPR_NOT ? expr_not(arena, cancel(c, e->a)) : e;
    if (e->op < OP_EQ && !(dtype_is_index(e->dtype) && e->dtype.bits >= 32))
        return e;
    const bool divides = e->op == OP_FLOORDIV || e->op == OP_FLOORMOD;
    const Expr *a = cancel(c, divides ? with_digits_joined(c->an, e->a) : e->a),
               *b = cancel(c, e->b);
    Divisor divisor = {.scale = 1};
    if (!divides || !add_factors(c, b, &divisor))
        return expr_op(arena, e->op, a, b);
    const Expr *q = quotient(c, a, divisor);
    return e->op == OP_FLOORDIV ? q : expr_sub(arena, a, expr_mul(arena, q, b));
}

static const Expr *cancelled(Canceller c, const Expr *e)
{
    c.an->overflowed = false;
    const Expr *result = cancel(&c, e);
    return c.overflowed ? e : result;
}

const Expr *cancel_sizes(Analyzer *an, const Expr *e)
{
    return cancelled((Canceller){.an = an}, e);
}

const Expr *cancel_digits(Analyzer *an, const Expr *e)
{
    e = cancelled((Canceller){an, .takes_constants = true}, e);
    an->overflowed = false;
    const Polynomial p = poly_of(an, e, false);
    return an->overflowed ? e : expr_convert(an->arena, e->dtype, poly_expr(an->arena, p));
}
