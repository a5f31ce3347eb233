/* The form of a lowered function, which passes/lower/ makes and the printers take.
 *
 * It has no blocks and no unrolled or vectorized loops. Each buffer has one dimension, and scalar
 * elements unless it is a local variable. Each symbolic size is a parameter. Narrow floats
 * are only loaded, stored, chosen and converted to and from float32. Parallel loops do not nest.
 * A T.decl_buffer is a pointer to its `data`. */
#ifndef TARGETS_EMIT_LOWERED_H
#define TARGETS_EMIT_LOWERED_H

#include "ir/stmt.h"

/* Keys of T.attr. */
#define ATTR_ATOMIC "atomic"   /* threads may run the body on the same cells */
#define ATTR_MEMOIZE "memoize" /* the value is the eviction key, or an empty string */

/* Of a parallel loop whose iterations are different tasks: each gets a thread. */
#define ANNOTATION_TASKS "tasks"

#endif
