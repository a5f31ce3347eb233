/* One type for loop counters, axes, and the arithmetic of indices and guards. Signed arithmetic is
 * trusted not to overflow, so its width changes no value. */
#ifndef PASSES_REWRITE_INDEX_TYPES_H
#define PASSES_REWRITE_INDEX_TYPES_H

#include "passes/validate/validate.h"

const Expr *index_in_type(Arena *arena, const Expr *index, DType type);

/* Adds what took the place of each variable and buffer to `successors`, unless that is NULL. */
const Stmt *with_index_type(Arena *arena, const Stmt *body, DType type, Claims *successors);

#endif
