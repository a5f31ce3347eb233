/* Functions of float32 that are defined in the IR, so that they run in vectors. */
#ifndef TARGETS_APPROXIMATIONS_H
#define TARGETS_APPROXIMATIONS_H

#include "ir/expr.h"

/* `value` is a chain of lets. */
typedef struct {
    const Expr *argument, *value;
} Formula;

/* exp, log, tanh, erf and sigmoid: each within 4 ulp, with or without fused multiply-adds. */
bool has_approximation(Builtin builtin);
Formula approximation_of(Arena *arena, Builtin builtin);

/* `lines` are `name = value`, the last being the result, over an argument `x`. */
Formula formula_read(Arena *arena, DType argument, const char *lines);
Formula formula_in_lanes(Arena *arena, Formula formula, int lanes);

#endif
