/* Polynomials with integer coefficients over atoms: expressions that are not sums or products. */
#ifndef IR_ARITH_POLYNOMIAL_H
#define IR_ARITH_POLYNOMIAL_H

#include "ir/arith/engine.h"

enum {
    DEGREE_LIMIT = 7,
    MONOMIAL_LIMIT = 64
}; /* past these, as on overflow, `overflowed` is set */

typedef struct {
    int64_t coefficient;
    int degree;
    const Expr *atoms[DEGREE_LIMIT]; /* in a fixed order */
} Monomial;

typedef struct {
    LIST_OF(Monomial) monomials; /* none is constant, and no two have the same atoms */
    int64_t constant;
} Polynomial;

#define POLY_CONSTANT(value) ((Polynomial){.constant = (value)})

/* With `expand_remainders`, a % b is read as a - a // b * b. */
Polynomial poly_of(Analyzer *an, const Expr *e, bool expand_remainders);
Polynomial poly_add(Analyzer *an, Polynomial a, Polynomial b, int64_t scale); /* a + b * scale */
Polynomial poly_multiply(Analyzer *an, Polynomial a, Polynomial b);
Bounds poly_bounds(Analyzer *an, Polynomial p);

/* a = quotient * b + rest, where the rest holds no multiple of a highest monomial of b. */
Polynomial poly_divide(Analyzer *an, Polynomial a, Polynomial b, Polynomial *rest);

/* p = coefficient * atom + rest */
void poly_isolate(Analyzer *an, Polynomial p, const Expr *atom, Polynomial *coefficient,
                  Polynomial *rest);

#endif
