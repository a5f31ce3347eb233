/* What a function's kernels ask of a GPU, against what its target has. */
#ifndef TARGETS_LIMITS_H
#define TARGETS_LIMITS_H

#include "targets/target.h"

/* The most that any one kernel of the function takes; symbolic amounts count as their least. */
typedef struct {
    int64_t threads;      /* in a thread block */
    int64_t shared_bytes; /* as TVM allocates them: only the part of a buffer that a block uses */
} DeviceUse;

static inline int64_t element_bytes(DType type)
{
    return (type.bits * (type.lanes > 0 ? type.lanes : 1) + 7) / 8;
}

DeviceUse device_use(Arena *arena, const Func *func);
bool device_use_fits(DeviceUse use, const Target *target);

/* Adds a warning, with the function and both numbers, for each limit that `func` exceeds. Call it
 * once on the final form of a function; `target` may be NULL. */
void warn_of_device_limits(Arena *arena, const Func *func, const Target *target, Diags *diags);

#endif
