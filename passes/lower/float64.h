/* A function with its floats widened, against which the rounding of the real one is measured. */
#ifndef PASSES_LOWER_FLOAT64_H
#define PASSES_LOWER_FLOAT64_H

#include "ir/stmt.h"

/* Buffers, arithmetic and the result are in float64; variables keep their types. NULL if that
 * changes nothing, or if the function has threads or hands memory to anything. */
const Func *func_in_float64(Arena *arena, const Func *func);

#endif
