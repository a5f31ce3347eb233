/* Splits off the stages that only lay out a constant parameter, so that they can run once. */
#ifndef PASSES_LOWER_PACKING_H
#define PASSES_LOWER_PACKING_H

#include "ir/stmt.h"

typedef struct {
    const Func *kernel; /* which takes each packed buffer in the place of its parameter */
    /* For each: NAME_pack_PARAM(param, packed), and NAME_packed_size_PARAM(), in elements. */
    LIST_OF(const Func *) helpers;
} SplitKernel;

SplitKernel split_off_packing(Arena *arena, const Func *func);

#endif
