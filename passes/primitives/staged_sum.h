/* Replaces a block's sum by another formula, whose parts are new stages before the block. */
#ifndef PASSES_PRIMITIVES_STAGED_SUM_H
#define PASSES_PRIMITIVES_STAGED_SUM_H

#include "ir/arith/interval.h"
#include "passes/rewrite/insertion.h"

typedef struct {
    Schedule *s;
    const Stmt *block; /* with one loop of its own for each axis */
    DType dtype;
    ScopeEdit edit;
    Values stages;
} StagedSum;

static inline VarRange dimension(Arena *arena, const Expr *var, const Expr *extent)
{
    return (VarRange){var, range_from_zero(arena, extent)};
}

/* Adds a temporary of these dimensions, filled with the sum of `value` over `terms`. Returns its
 * cell. */
const Expr *add_stage(StagedSum *sum, const char *role, Domain dimensions, Domain terms,
                      const Expr *value);
/* The block loses its reduce axes and stores `start + total`. The validator trusts that. */
void finish_sum(StagedSum *sum, const Expr *start, const Expr *total);

#endif
