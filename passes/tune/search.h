/* Choosing the next points of a space to measure. It sees only draws and their costs, so it serves
 * any rule or script. */
#ifndef PASSES_TUNE_SEARCH_H
#define PASSES_TUNE_SEARCH_H

#include "ir/base/map.h"
#include "passes/tune/model.h"

typedef struct {
    Draws draws;
    double cost; /* the logarithm of its time; infinite if it failed */
} Sample;

/* Start with `{arena, seed}`. */
typedef struct {
    Arena *arena;
    uint64_t random;
    LIST_OF(Sample) samples;
    Map tried;
} Search;

/* Copies the draws. `time` may be in any unit, and is infinite for a failure. */
void search_add(Search *search, Draws draws, double time);
void search_exclude(Search *search, Draws draws); /* it is not proposed again */

/* Up to `count` points that were not tried, the most promising first. Each changes a few decisions
 * of a sample. None means that the space is all but used up. */
Points search_propose(Search *search, Arena *arena, int count);

#endif
