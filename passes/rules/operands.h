/* How a block's operands depend on its axes, going by its declared regions. */
#ifndef PASSES_RULES_OPERANDS_H
#define PASSES_RULES_OPERANDS_H

#include "passes/rules/shorthands.h"

/* Bit i stands for the block's axis i; axes beyond the 64th are in no set. */
typedef uint64_t AxisSet;
#define ALL_AXES UINT64_MAX
static inline bool axes_include(AxisSet set, int axis)
{
    return axis < 64 && (set >> axis & 1);
}
static inline int axes_count(AxisSet set)
{
    return __builtin_popcountll(set);
}

AxisSet region_axes(const Block *block, Region region);
AxisSet index_axes(const Block *block, const Expr *index);
AxisSet static_axes(const Block *block);
AxisSet axes_of_every_operand(const Block *block);

/* Declines unless `block` is a reduction with the one update `out[...] = out[...] + term`. */
void require_sum(Schedule *s, Value block);

/* Quantised weights, as the tables assume them: 4 bits each, and one scale for a few words. */
enum { WORD_TERMS = 8, SCALE_WORDS = 4 };
/* The block that decodes them, which is known by its name. */
static inline bool is_decoder(const Block *block)
{
    return strstr(block->name, "dequantize") != NULL;
}

/* One digit of an address: axis // group % extent. */
typedef struct {
    int axis;
    bool is_reduce;
    int64_t
        group; /* above 1 where neighbouring iterations share an element, as packed weights do */
    int64_t extent; /* or SYMBOLIC */
} Digit;

typedef struct {
    LIST_OF(Digit) digits; /* the slowest first */
    const Expr *offset;    /* what is no digit */
} AccessOrder;

/* The order in memory of the dominant read: the first of those that use the most of `counted`.
 * Declines if there is no read, or if a digit spans several axes. */
AccessOrder dominant_read_order(Schedule *s, Value block, AxisSet counted);

/* Whether `epilogue` reads each element of what `block` writes in several of its iterations. */
bool epilogue_broadcasts(Schedule *s, Value block, Value epilogue);

#endif
