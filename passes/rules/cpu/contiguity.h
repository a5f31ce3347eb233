/* How the accesses of a block move along its axes. */
#ifndef PASSES_RULES_CPU_CONTIGUITY_H
#define PASSES_RULES_CPU_CONTIGUITY_H

#include "passes/rules/cpu/access_patterns.h"

/* Where an access lands when an axis grows by one: on the same cell, the next one, or elsewhere. */
typedef enum { STRIDE_ZERO, STRIDE_ONE, STRIDE_FAR } Stride;
Stride stride_along(const Expr *cell, const Expr *axis);
/* The same, seeing through the divisions of a reshape. */
Stride stride_in_block(Arena *arena, const Block *block, const Expr *cell, int axis);
/* Of so many rows of the region, along the axis, how many want the first one's set of the L1 cache.
 */
int64_t rows_in_one_set(Arena *arena, const Block *block, Region read, int axis, int64_t rows);
/* The cell that a region starts at, as a load. */
const Expr *first_cell(Arena *arena, Region region);
/* Whether the block has only stores and lets, and no access of it has a far stride along the axis.
 */
bool is_dense_along(Arena *arena, const Block *block, int axis);
/* The length of equal parts of the axis that are each dense, as heads of attention are; or 1. */
int64_t dense_run_along(Arena *arena, const Block *block, int axis);
/* The number of dense rows that the axis takes by turns, as in an upsampling; or 1. */
int64_t phases_along(Arena *arena, const Block *block, int axis);
/* An axis that is short and fills no whole vectors may continue in those before it, in every
 * access, as the rows of a small image do, unless a value depends on them. Returns the first of
 * those that it needs, or `inner`. Lanes of LONGEST_JOINT_ROW ask for all. */
enum { LONGEST_JOINT_ROW = 1 << 24 };
int first_joint_axis(Arena *arena, const Block *block, int inner, int64_t lanes);

#endif
