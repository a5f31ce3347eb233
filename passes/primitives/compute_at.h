/* Moving a block under a loop of its consumers or its producers. */
#ifndef PASSES_PRIMITIVES_COMPUTE_AT_H
#define PASSES_PRIMITIVES_COMPUTE_AT_H

#include "ir/arith/interval.h"
#include "passes/schedule/schedule.h"

/* A place for sample_compute_location: a loop's handle and its depth among the first consumer's
 * loops; or LOOP_ID_INLINE and -2; or LOOP_ID_ROOT and -1. */
typedef struct {
    Value loop;
    int decision;
} ComputeLocation;
typedef LIST_OF(ComputeLocation) ComputeLocations;

/* In the order of their decisions; never empty. */
ComputeLocations compute_locations(Schedule *s, const Stmt *block);

/* The rest is shared by the files of the two steps. */

typedef struct {
    Schedule *s;
    Analyzer *an;       /* knows the ranges of `loop` and of those around it */
    Analyzer *for_text; /* likewise, but not the signs of symbolic sizes; it decides the text, as in
                           TVM */
    const Stmt *scope, *block, *loop;
    bool is_reverse;
    Stmts partners; /* the consumers; in reverse, the producers */
} Move;

/* The values of one axis in one iteration of the loop. */
typedef struct {
    Interval span;  /* what its new loop runs over */
    Interval bound; /* what a predicate must keep it within; empty if none is needed */
} AxisSpan;

/* For each axis, the values whose regions meet those of the partners in one iteration of the loop.
 */
AxisSpan *move_solve_axes(const Move *move);

#endif
