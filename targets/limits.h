/* What a finished function asks of its target, against what that has and can build. */
#ifndef TARGETS_LIMITS_H
#define TARGETS_LIMITS_H

#include "targets/target.h"

typedef struct {
    const char *code;    /* of its warning */
    const char *message; /* to follow the function's name */
} Misfit;
typedef LIST_OF(Misfit) Misfits;

static inline int64_t element_bytes(DType type)
{
    return (type.bits * (type.lanes > 0 ? type.lanes : 1) + 7) / 8;
}

/* growing_buffers.c: a local or shared buffer of a kernel that needs more room as a size grows. */
const Buffer *find_growing_buffer(Arena *arena, const Func *func);

/* What keeps TVM from building a loop. */
typedef struct {
    const Stmt *loop;
    const char *why; /* to follow the loop's name; NULL if nothing does */
} Obstacle;

/* thread_reductions.c. `loops` stand between `block` and the next one around it, outermost first.
 */
Obstacle thread_reduction_obstacle(Arena *arena, const Stmt *block, Stmts loops);

/* limits.c: threads and memory; none if `target` is NULL. */
Misfits exceeded_limits(Arena *arena, const Func *func, const Target *target);

/* buildable.c. Adds a warning for each of its `exceeded` limits, and for each kind of loop that
 * cannot be built. Call it once on the final form of a function; `target` may be NULL. */
void warn_of_misfits(Arena *arena, const Func *func, const Target *target, Misfits exceeded,
                     Diags *diags);

#endif
