/* A softmax, as `approximate` and emitted C rewrite it. */
#ifndef PASSES_PRIMITIVES_RECIPROCALS_H
#define PASSES_PRIMITIVES_RECIPROCALS_H

#include "ir/stmt.h"

/* The function's statement `old` with its exponents clamped, one division for each row of a
 * softmax, and products for its elements. */
const Stmt *cheapen_softmaxes(Arena *arena, const Func *func, const Stmt *old);

#endif
