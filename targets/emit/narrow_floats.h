/* Conversions between float32 and the bits of a narrower float, which not every compiler has. */
#ifndef TARGETS_EMIT_NARROW_FLOATS_H
#define TARGETS_EMIT_NARROW_FLOATS_H

#include "targets/approximations.h"

Formula widening_formula(Arena *arena, DType narrow);
/* To nearest even. A type without an infinity saturates. */
Formula narrowing_formula(Arena *arena, DType narrow);

/* The branches of an `#if`, in C, that return `x` converted to or from float16 by the CPUs that
 * can; NULL if none has vectors of so many lanes. */
const char *half_conversion_by_cpu(Arena *arena, int lanes, bool narrows, const char *result_type);

#endif
