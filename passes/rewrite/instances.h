/* The instances of a block: the tuples of axis values at which it runs, how often, and in what
 * order. These checks serve the steps that give a block new loops. */
#ifndef PASSES_REWRITE_INSTANCES_H
#define PASSES_REWRITE_INSTANCES_H

#include "passes/legality/legality.h"

/* A write, by each instance, to the cell of `marks` that its axes name. `marks` comes from
 * instance_marks, so that two versions of a block can be compared. */
const Buffer *instance_marks(Arena *arena, const Block *block);
Access instance_access(Arena *arena, const Func *func, const Stmt *block, const Buffer *marks);

/* An instance of `some` that is none of `all`. */
Solution instance_missing(Arena *arena, Access some, Access all);

/* A quick proof that its loops and predicate take the axes of these kinds (bits 1 << AxisKind)
 * through their whole domains. An `if` around the block is not considered. */
bool runs_every_instance(Schedule *s, const Stmt *block, unsigned kinds);

/* Its spatial axes pick cells of its own for each instance, and it touches no other cell of the
 * buffers that it writes. */
bool keeps_to_own_cells(Arena *arena, const Stmt *block, Accesses accesses);

/* The instances may run in the lexicographic order of `order`, expressions of the axes, in place of
 * that of the block's loops. */
void require_order_free(Schedule *s, const Stmt *block, Exprs order, const char *problem);

/* A reduction adds each of its terms once for each run of its init. */
void require_terms_once(Schedule *s, const Stmt *block, const char *problem);

/* A block that reads its own output runs no instance twice without starting that output afresh.
 * `own` are its accesses. */
void require_no_harmful_rerun(Schedule *s, const Stmt *block, Accesses own, const char *problem);

#endif
