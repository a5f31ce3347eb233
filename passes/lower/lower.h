/* From scheduled TensorIR to what a printer of C-like code needs: no blocks, flat buffers, explicit
 * vectors. targets/emit/lowered.h states that form. */
#ifndef PASSES_LOWER_LOWER_H
#define PASSES_LOWER_LOWER_H

#include "targets/emit/lowered.h"

typedef struct {
    int vector_bits; /* of the widest vector to make in C */
    Language language;
} LowerOptions;

/* NULL after adding a diagnostic. */
const Func *lower_for_emission(Arena *arena, const Func *func, LowerOptions options, Diags *diags);

#endif
