/* Where a block's temporary lives in built code. TensorIR declares it once, at its full shape; but
 * it is allocated in the innermost loop around its uses, with room for one iteration, and holds
 * nothing at the start of the next. The validator, the interpreter and the device limits all go by
 * this. */
#ifndef IR_ANALYSIS_LIFETIME_H
#define IR_ANALYSIS_LIFETIME_H

#include "ir/base/map.h"
#include "ir/stmt.h"

/* Maps each buffer that a block of `body` allocates to the loop in whose body it lives. One that
 * stays outside all loops is absent. */
Map place_buffers(Arena *arena, const Stmt *body);

/* The first and the last of some statements that need a buffer. If none does, first > last. */
typedef struct {
    int first, last;
} Lifespan;

/* One for each buffer. A view of it, or a pointer to it, may be used in any of the parts. */
Lifespan *find_lifespans(Arena *arena, Stmts parts, Buffers buffers);

/* Whether the iterations of such a loop, or of one around it, have one copy of the buffer between
 * them all the same, as the threads of a block have of shared memory. */
bool iterations_share(const Stmt *loop, const Buffer *buffer);

#endif
