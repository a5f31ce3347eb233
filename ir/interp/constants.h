/* The constants of two functions that say which inputs and sizes are worth trying. */
#ifndef IR_INTERP_CONSTANTS_H
#define IR_INTERP_CONSTANTS_H

#include "ir/stmt.h"

/* In each list, those that only one of the functions has come first. */
typedef struct {
    Exprs thresholds; /* that data is compared with or clamped to */
    Exprs sizes;      /* that an index or a size is compared with, divided by or limited to */

    /* Of the float constants that only one has: x / 3.0 and x * 0.33333334 differ by so much. */
    double roundoff;
} Constants;

Constants gather_constants(Arena *arena, const Func *a, const Func *b);

#endif
