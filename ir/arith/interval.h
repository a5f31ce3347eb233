/* Intervals with symbolic ends: the values that an expression takes as some variables range. */
#ifndef IR_ARITH_INTERVAL_H
#define IR_ARITH_INTERVAL_H

#include "ir/arith/analyzer.h"

/* Both ends included; a NULL end is unbounded. */
typedef struct {
    const Expr *min, *max;
    bool empty;
} Interval;
typedef LIST_OF(Interval) Intervals;

typedef struct {
    const Expr *var;
    Range range;
} VarRange;
typedef LIST_OF(VarRange) Domain;

Interval interval_of_range(Arena *arena, Range range);

/* The variables of `domain` range, and all others stay symbolic. */
Interval interval_of_expr(Analyzer *an, const Expr *e, Domain domain);
Interval interval_relax(Analyzer *an, Range range, Domain domain);

Interval interval_union(Analyzer *an, Interval a, Interval b);
Interval interval_intersect(Analyzer *an, Interval a, Interval b);

/* As a simplified range, taking unbounded ends from `fallback`. */
Range interval_cover(Analyzer *an, Interval interval, Range fallback);

#endif
