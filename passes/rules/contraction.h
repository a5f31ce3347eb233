/* Contractions: blocks that are C[batch, row, column] += A[batch, row, term] * B[batch, column,
 * term] once their axes are grouped by the operands that use them. Convolutions are among them. */
#ifndef PASSES_RULES_CONTRACTION_H
#define PASSES_RULES_CONTRACTION_H

#include "passes/rules/operands.h"
#include "passes/rules/stages.h"

typedef enum { ROLE_BATCH, ROLE_ROW, ROLE_COLUMN, ROLE_TERM, ROLE_COUNT } Role;

typedef struct {
    Values blocks; /* all under the root */
    Value block;
    AxisSet axes[ROLE_COUNT]; /* an axis of extent 1 has no role */
    int64_t size[ROLE_COUNT]; /* the product of their extents, or SYMBOLIC */
    DType a, b, c;
} Contraction;

/* The roles of one block's axes; `blocks` stays empty. Declines a block that is no contraction. */
/* The function's one reduction, among blocks that are all spatial; or declines. */
Contraction find_contraction(Schedule *s);

/* Gives the block one axis for each role, and operands in that form, through copies that can be
 * inlined later. Pads rows, columns and terms to the given multiples, and returns the four loops.
 */
const Value *contraction_to_matmul(Schedule *s, Value block, int64_t rows, int64_t columns,
                                   int64_t terms);

#endif
