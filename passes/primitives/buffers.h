#ifndef PASSES_PRIMITIVES_BUFFERS_H
#define PASSES_PRIMITIVES_BUFFERS_H

#include "passes/schedule/schedule.h"

/* The block around `block` that allocates its output `buffer`; refuses a parameter or a view. */
const Stmt *require_allocated(Schedule *s, const Stmt *block, const Buffer *buffer);

/* The block's annotations, listing one more region as one that TVM's lowering must take as written.
 */
Attrs with_explicit_region(Schedule *s, const Stmt *block, bool is_write, int index);

#endif
