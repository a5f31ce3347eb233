/* Splits off the stages that only lay out a constant parameter, so that they can run once. */
#ifndef PASSES_LOWER_PACKING_H
#define PASSES_LOWER_PACKING_H

#include "ir/stmt.h"

typedef struct {
    int param;
    const Buffer *packed;
    int64_t size;             /* in elements */
    const Func *pack, *sizer; /* NAME_pack_PARAM(param, packed), and NAME_packed_size_PARAM() */
} Packing;

typedef struct {
    const Func *kernel; /* which takes each packed buffer in the place of its parameter */
    LIST_OF(Packing) packings;
} SplitKernel;

SplitKernel split_off_packing(Arena *arena, const Func *func);

#endif
