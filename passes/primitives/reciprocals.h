/* The division that ends a softmax, as `approximate` rewrites it. */
#ifndef PASSES_PRIMITIVES_RECIPROCALS_H
#define PASSES_PRIMITIVES_RECIPROCALS_H

#include "ir/stmt.h"

/* `tree` with one division for each row of a softmax, and products for its elements. It is the
 * function's statement `old` with its exponents clamped. */
const Stmt *share_softmax_divisions(Arena *arena, const Func *func, const Stmt *old,
                                    const Stmt *tree);

#endif
