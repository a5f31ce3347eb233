/* What the CPU rules ask of a block: its sizes, windows, products, calls and branches. */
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

/* For how many iterations of the axis a cell stays the same, if its indices use the axis only as
 * `axis // n`; else 1. Packed weights, their scales and the groups of a convolution are such. */
int64_t run_length(const Expr *cell, const Expr *axis);
/* The least such run, above 1, among the block's loads; or 1. */
int64_t packing_along(Arena *arena, const Block *block, int axis);

bool has_plain_indices(Region region); /* each is a variable */
/* Whether an index of the read adds a spatial axis to a reduce axis. */
bool is_sliding_window(const Block *block, Region read);
bool has_sliding_window(const Block *block);
/* The axes that share an index of the read with a reduce axis longer than 1. */
AxisSet window_axes(const Block *block, Region read);
/* The axes from which indices are computed in floating point, as in a resizing. */
AxisSet resampled_axes(Arena *arena, const Block *block);
bool interpolates_rows(Arena *arena, const Block *block); /* of one input, along its last axis */
/* The two parts, with no operand in common, of the term of a product or a like reduction. They are
 * NULL for any other block. */
typedef struct {
    const Expr *a, *b;
} Factors;
Factors product_factors(Arena *arena, const Block *block);
/* The condition on its axes under which a reduction takes a term; NULL if it takes all. */
const Expr *term_guard(const Block *block);

/* False for float8 and narrower types, which TVM converts with scalar branches. */
bool has_vector_types(const Block *block);
bool has_slow_division(const Block *block);      /* of floats, or by a variable */
bool has_positional_divisor(const Block *block); /* such as the count of a pooling's window */
bool has_library_call(const Block *block);       /* of exp or the like */
static inline bool has_slow_arithmetic(const Block *block)
{
    return has_slow_division(block) || has_library_call(block);
}
int count_branches(Arena *arena, const Block *block); /* by T.if_then_else */
/* Whether it tests the axis, as paddings and concatenations do. `*cuts` gets the constants at which
 * such tests flip, ascending and inside the axis's range. */
bool branches_along(Arena *arena, const Block *block, int axis, Ints *cuts);

#endif
