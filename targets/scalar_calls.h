/* Whether calls of the C library, one for each element, take much of a CPU kernel's time. */
#ifndef TARGETS_SCALAR_CALLS_H
#define TARGETS_SCALAR_CALLS_H

#include "targets/target.h"

typedef struct {
    const char *message; /* NULL unless such calls are likely to take a third of the time */
    const Stmt *where;   /* the busiest of them */
} ScalarCalls;

/* `target` may be NULL. */
ScalarCalls find_scalar_calls(Arena *arena, const Func *func, const Target *target);

#endif
