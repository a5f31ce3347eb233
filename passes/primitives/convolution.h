/* A block read as a convolution of stride 1: out = start + sum of image[pixel + tap] * filter[tap].
 */
#ifndef PASSES_PRIMITIVES_CONVOLUTION_H
#define PASSES_PRIMITIVES_CONVOLUTION_H

#include "ir/arith/interval.h"
#include "passes/schedule/schedule.h"

enum { MOST_WINOGRAD_POINTS = 6 }; /* along one axis; each further one doubles the error, or more */

/* Each list keeps the order of the block's axes; `pixels` and `taps` pair up. */
typedef struct {
    const Expr *start;
    const Expr *image; /* any expression, in which a pixel stands for its sum with the tap */
    const Expr *filter;
    Domain pixels, taps;
    Domain batches;  /* the other spatial axes that the filter does not use */
    Domain outputs;  /* those that it does */
    Domain channels; /* the other reduce axes */
} Convolution;

/* A reduce axis of fewer taps counts as a channel. */
Convolution require_convolution(Schedule *s, const Stmt *block, int fewest_taps);
/* One that sums over channels, and whose windows have several taps. */
Convolution require_dense_convolution(Schedule *s, const Stmt *block);

#endif
