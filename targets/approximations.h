/* Functions of float32 that are defined in the IR, so that they run in vectors. */
#ifndef TARGETS_APPROXIMATIONS_H
#define TARGETS_APPROXIMATIONS_H

#include "ir/stmt.h"

/* `value` is a chain of lets. */
typedef struct {
    const Expr *argument, *value;
} Formula;

/* Calls of exp, log, tanh, erf and sigmoid: each within 4 ulp, with or without fused multiply-adds.
 * `exp(min(0, x))` has a shorter one than other calls of exp, with the same values. */
bool has_approximation(const Expr *e);
const char *approximation_name(const Expr *call);
Formula approximation_of(Arena *arena, const Expr *call);

bool is_power(const Expr *e, double exponent); /* a call of pow with that constant */

enum { APPROXIMATION_COUNT = 7 };

/* Those that have been read so far; `{0}` is empty. */
typedef struct {
    Formula formulas[APPROXIMATION_COUNT];
} Approximations;
Formula approximation_in_lanes(Arena *arena, Approximations *known, const Expr *call);

/* Whether `approximate` replaces this expression of the statement: a call of one of those, or a
 * cube. Not beside bfloat16 or float8: TVM rounds to them by repeating the value, and cannot put a
 * repeated let in vectors. */
bool can_approximate(const Stmt *s, const Expr *call);
/* The reverse of that step. */
const Func *approximations_as_calls(Arena *arena, const Func *func);

/* `lines` are `name = value`, the last being the result, over an argument `x`. */
Formula formula_read(Arena *arena, DType argument, const char *lines);
Formula formula_in_lanes(Arena *arena, Formula formula, int lanes);

#endif
