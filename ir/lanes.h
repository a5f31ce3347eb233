/* Scalar expressions made into vectors, lane by lane. */
#ifndef IR_LANES_H
#define IR_LANES_H

#include "ir/base/map.h"
#include "ir/visit.h"

/* Its callback handles loads and choices, and calls widener_map for the rest. */
typedef struct {
    Rewriter base;
    int lanes;
    Map vectors; /* a scalar variable -> the vector that stands for it */
} Widener;

/* A node with a vector among its mapped operands becomes one, and its other operands broadcasts. */
const Expr *widener_map(Rewriter *widener, const Expr *e);
/* The variable to bind to `value`, which is mapped already: `var`, or a vector in its place. */
const Expr *widener_bind(Widener *w, const Expr *var, const Expr *value);

const Expr *expr_spread(Arena *arena, const Expr *e, int lanes); /* broadcast, if it is a scalar */
const Expr *expr_ramp_of(Arena *arena, const Expr *base, const Expr *stride, int lanes);
/* The lanes `picks` of the parts, counted through them all; or as many as `dtype` has, from
 * `first`. */
const Expr *expr_shuffle(Arena *arena, DType dtype, Exprs parts, Ints picks);
const Expr *expr_lanes_from(Arena *arena, DType dtype, Exprs parts, int first);

#endif
