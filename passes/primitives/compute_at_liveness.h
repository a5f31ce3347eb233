/* Which instances of a block the function's results depend on. The others, such as those that fill
 * the padding of a spatial axis, may be dropped or may compute from cells that hold no value. */
#ifndef PASSES_PRIMITIVES_COMPUTE_AT_LIVENESS_H
#define PASSES_PRIMITIVES_COMPUTE_AT_LIVENESS_H

#include "ir/arith/interval.h"
#include "passes/schedule/schedule.h"

/* The block may run on cells of `operand` that hold no value: nothing that it computes from them is
 * an integer, which could be an index or a divisor. */
bool tolerates_garbage(Arena *arena, const Stmt *block, const Buffer *operand);

/* For each axis, an interval outside which no instance is needed; it may be unbounded. */
Intervals live_axes(Schedule *s, const Stmt *block);

#endif
