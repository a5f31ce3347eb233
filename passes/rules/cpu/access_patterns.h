/* What the CPU rules ask of a block: how its accesses move with its axes, and what it computes. */
#ifndef PASSES_RULES_CPU_ACCESS_PATTERNS_H
#define PASSES_RULES_CPU_ACCESS_PATTERNS_H

#include "passes/rules/operands.h"

int64_t ceil_quotient(int64_t size, int64_t part);
/* The largest power of two, or any divisor, up to `limit` that divides `size`; 1 if it is SYMBOLIC.
 */
int64_t power_dividing(int64_t size, int64_t limit);
int64_t divisor_up_to(int64_t size, int64_t limit);

static inline AxisSet axes_before(int axis)
{
    return axis < 64 ? ((AxisSet)1 << axis) - 1 : ALL_AXES;
}
AxisSet axes_of_kind(const Block *block, AxisKind kind); /* those longer than 1 */
int64_t axis_size(const Block *block, int axis);         /* or SYMBOLIC */
/* The last axis of that kind that is longer than 1, or -1. */
int last_long_axis(const Block *block, AxisKind kind);

/* Where an access lands when an axis grows by one: on the same cell, the next one, or elsewhere. */
typedef enum { STRIDE_ZERO, STRIDE_ONE, STRIDE_FAR } Stride;
Stride stride_along(const Expr *cell, const Expr *axis);
/* The same, seeing through the divisions of a reshape. */
Stride stride_in_block(Arena *arena, const Block *block, const Expr *cell, int axis);
/* Addresses so far apart compete for the same few places in the cache. */
enum { L1_WAY_BYTES = 4096 };
/* The largest power of two, up to that, which divides the bytes between the read's rows along the
 * axis. */
int64_t way_stride(Arena *arena, const Block *block, Region read, int axis);
/* The cell that a region starts at, as a load. */
const Expr *first_cell(Arena *arena, Region region);
/* Whether the block is one store, and no access of it has a far stride along the axis. */
bool is_dense_along(Arena *arena, const Block *block, int axis);
/* The length of equal parts of the axis, in each of which it is; or 1. A head of attention is one.
 */
int64_t dense_run_along(Arena *arena, const Block *block, int axis);
/* An axis that is short and fills no whole vectors may continue in those before it, in every
 * access, as the rows of a small image do, unless a value depends on them. Returns the first of
 * those that it needs, or `inner`. */
int first_joint_axis(Arena *arena, const Block *block, int inner, int64_t lanes);
/* For how many iterations of the axis a cell stays the same, if its indices use the axis only as
 * `axis // n`; else 1. Packed weights, their scales and the groups of a convolution are such. */
int64_t run_length(const Expr *cell, const Expr *axis);
/* The least such run, above 1, among the block's loads; or 1. */
int64_t packing_along(Arena *arena, const Block *block, int axis);

/* Whether an index of the read adds a spatial axis to a reduce axis. */
bool is_sliding_window(const Block *block, Region read);
bool has_sliding_window(const Block *block);
/* The product that a block sums, if its two factors have no operand in common; else NULL. */
const Expr *product_term(const Block *block);

/* False for float8 and narrower types, which TVM converts with scalar branches. */
bool has_vector_types(const Block *block);
bool has_slow_division(const Block *block); /* of floats, or by a variable */
bool has_library_call(const Block *block);  /* of exp or the like */
/* Whether it tests the axis, as paddings and concatenations do. `*cuts` gets the constants at which
 * such tests flip, ascending and inside the axis's range. */
bool branches_along(Arena *arena, const Block *block, int axis, Ints *cuts);

#endif
