/* Polynomial arithmetic, for proofs that involve products of sizes. */
#include "ir/arith/polynomial.h"

static bool same_atoms(const Monomial *a, const Monomial *b)
{
    if (a->degree != b->degree)
        return false;
    for (int i = 0; i < a->degree; i++)
        if (a->atoms[i] != b->atoms[i])
            return false;
    return true;
}

/* `p` must own its monomials. */
static void add_monomial(Analyzer *an, Polynomial *p, Monomial m, int64_t scale)
{
    m.coefficient = checked_multiply(an, m.coefficient, scale);
    if (m.degree == 0) {
        p->constant = checked_add(an, p->constant, m.coefficient);
        return;
    }
    EACH (i, p->monomials) {
        Monomial *old = &p->monomials.items[i];
        if (!same_atoms(old, &m))
            continue;
        old->coefficient = checked_add(an, old->coefficient, m.coefficient);
        if (old->coefficient == 0) {
            *old = LAST(p->monomials);
            TRUNCATE(p->monomials, p->monomials.count - 1);
        }
        return;
    }
    if (p->monomials.count == MONOMIAL_LIMIT)
        an->overflowed = true;
    else if (m.coefficient != 0)
        PUSH(an->arena, p->monomials, m);
}

static void add_all(Analyzer *an, Polynomial *p, Polynomial more, int64_t scale)
{
    EACH (i, more.monomials)
        add_monomial(an, p, more.monomials.items[i], scale);
    add_monomial(an, p, (Monomial){.coefficient = more.constant}, scale);
}

Polynomial poly_add(Analyzer *an, Polynomial a, Polynomial b, int64_t scale)
{
    Polynomial sum = {0};
    if (b.monomials.count == 0)
        sum = a;
    else
        add_all(an, &sum, a, 1);
    add_all(an, &sum, b, scale);
    return sum;
}

static Monomial monomial_product(Analyzer *an, Monomial a, const Monomial *b)
{
    a.coefficient = checked_multiply(an, a.coefficient, b->coefficient);
    if (a.degree + b->degree > DEGREE_LIMIT) {
        an->overflowed = true;
        return a;
    }
    for (int i = 0; i < b->degree; i++) {
        int at = a.degree++;
        for (; at > 0 && a.atoms[at - 1]->hash > b->atoms[i]->hash; at--)
            a.atoms[at] = a.atoms[at - 1];
        a.atoms[at] = b->atoms[i];
    }
    return a;
}

Polynomial poly_multiply(Analyzer *an, Polynomial a, Polynomial b)
{
    if (b.monomials.count == 0 && b.constant == 1)
        return a;
    Polynomial product = {0};
    add_all(an, &product, a, b.constant);
    EACH (j, b.monomials) {
        const Monomial *factor = &b.monomials.items[j];
        EACH (i, a.monomials)
            add_monomial(an, &product, monomial_product(an, a.monomials.items[i], factor), 1);
        add_monomial(an, &product, *factor, a.constant);
    }
    return product;
}

static bool keeps_value(Analyzer *an, const Expr *cast)
{
    return dtype_is_index(cast->a->dtype) && (cast->a->dtype.bits <= cast->dtype.bits ||
                                              bounds_fit(const_bounds(an, cast->a), cast->dtype));
}

static void add_expr(Analyzer *an, Polynomial *p, const Expr *e, int64_t scale, bool expand)
{
    const Fact *binding = e->kind == EXPR_VAR ? binding_of(an, e) : NULL;
    const bool is_signed = dtype_is_index(e->dtype);
    if (e->kind == EXPR_INT && (is_signed || e->value >= 0)) {
        add_monomial(an, p, (Monomial){.coefficient = e->value}, scale);
    } else if (binding && binding->kind == FACT_VALUE) {
        add_expr(an, p, binding->value, scale, expand);
    } else if (is_signed && e->kind == EXPR_CAST && keeps_value(an, e)) {
        add_expr(an, p, e->a, scale, expand);
    } else if (is_signed && (expr_is_op(e, OP_ADD) || expr_is_op(e, OP_SUB))) {
        add_expr(an, p, e->a, scale, expand);
        add_expr(an, p, e->b, e->op == OP_ADD ? scale : -scale, expand);
    } else if (is_signed && expr_is_op_by_int(e, OP_MUL)) {
        add_expr(an, p, e->a, checked_multiply(an, scale, e->b->value), expand);
    } else if (is_signed && expr_is_op(e, OP_MUL)) {
        add_all(an, p, poly_multiply(an, poly_of(an, e->a, expand), poly_of(an, e->b, expand)),
                scale);
    } else if (is_signed && expand && expr_is_op(e, OP_FLOORMOD)) {
        const Expr *quotient = expr_binary(an->arena, OP_FLOORDIV, e->a, e->b);
        add_expr(an, p, e->a, scale, expand);
        add_expr(an, p, expr_binary(an->arena, OP_MUL, quotient, e->b), -scale, expand);
    } else {
        add_monomial(an, p, (Monomial){1, 1, {e}}, scale);
    }
}

Polynomial poly_of(Analyzer *an, const Expr *e, bool expand_remainders)
{
    Polynomial p = {0};
    add_expr(an, &p, e, 1, expand_remainders);
    return p;
}

static Bounds exactly(int64_t value)
{
    return bounds_add((Bounds){0, 0}, (Bounds){value, value});
}

Bounds poly_bounds(Analyzer *an, Polynomial p)
{
    Bounds total = exactly(p.constant);
    EACH (i, p.monomials) {
        const Monomial *m = &p.monomials.items[i];
        Bounds product = exactly(m->coefficient);
        for (int j = 0; j < m->degree; j++)
            product = bounds_multiply(product, const_bounds(an, m->atoms[j]));
        total = bounds_add(total, product);
    }
    return total;
}

void poly_isolate(Analyzer *an, Polynomial p, const Expr *atom, Polynomial *coefficient,
                  Polynomial *rest)
{
    *coefficient = POLY_CONSTANT(0);
    *rest = POLY_CONSTANT(p.constant);
    EACH (i, p.monomials) {
        const Monomial *m = &p.monomials.items[i];
        Monomial others = {.coefficient = m->coefficient};
        for (int j = 0; j < m->degree; j++)
            if (m->atoms[j] != atom || others.degree < j)
                others.atoms[others.degree++] = m->atoms[j];
        add_monomial(an, others.degree < m->degree ? coefficient : rest, others, 1);
    }
}

static bool divide_monomial(Monomial a, const Monomial *b, Monomial *quotient)
{
    if (b->coefficient == -1 ? a.coefficient == INT64_MIN : a.coefficient % b->coefficient != 0)
        return false;
    *quotient = (Monomial){.coefficient = a.coefficient / b->coefficient};
    int matched = 0;
    for (int i = 0; i < a.degree; i++)
        if (matched < b->degree && a.atoms[i] == b->atoms[matched])
            matched++;
        else
            quotient->atoms[quotient->degree++] = a.atoms[i];
    return matched == b->degree;
}

Polynomial poly_divide(Analyzer *an, Polynomial a, Polynomial b, Polynomial *rest)
{
    Monomial highest = {.coefficient = b.constant};
    EACH (i, b.monomials)
        highest = b.monomials.items[i].degree > highest.degree ? b.monomials.items[i] : highest;
    Polynomial quotient = {0};
    for (int round = 0; round < DEGREE_LIMIT && highest.coefficient; round++) {
        Polynomial part = {0};
        Monomial m;
        EACH (i, a.monomials)
            if (divide_monomial(a.monomials.items[i], &highest, &m))
                add_monomial(an, &part, m, 1);
        if (divide_monomial((Monomial){.coefficient = a.constant}, &highest, &m))
            add_monomial(an, &part, m, 1);
        if (!part.monomials.count && !part.constant)
            break;
        add_all(an, &quotient, part, 1);
        a = poly_add(an, a, poly_multiply(an, part, b), -1);
    }
    *rest = a;
    return quotient;
}
