#ifndef PASSES_PRIMITIVES_BUFFERS_H
#define PASSES_PRIMITIVES_BUFFERS_H

#include "passes/schedule/schedule.h"

/* The block around `block` that allocates its output `buffer`; refuses a parameter or a view. */
const Stmt *require_allocated(Schedule *s, const Stmt *block, const Buffer *buffer);

#endif
