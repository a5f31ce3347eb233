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

Domain domain_of(Arena *arena, Exprs vars, Ranges ranges);
int domain_find(Domain domain, const Expr *var);     /* -1 if absent */
int domain_first_used(Domain domain, const Expr *e); /* its count if `e` uses none */
bool expr_uses_domain(const Expr *e, Domain domain);
Domain domain_used_by(Arena *arena, const Expr *e, Domain domain);
Domain domain_join(Arena *arena, Domain a, Domain b);
void analyzer_bind_domain(Analyzer *an, Domain domain);

#define INTERVAL_EMPTY ((Interval){.empty = true})
#define INTERVAL_EVERYTHING ((Interval){0})
Interval interval_of_range(Arena *arena, Range range);
static inline bool interval_is_bounded(Interval interval)
{
    return !interval.empty && interval.min && interval.max;
}

/* The variables of `domain` range, and all others stay symbolic. */
Interval interval_of_expr(Analyzer *an, const Expr *e, Domain domain);
Interval interval_relax(Analyzer *an, Range range, Domain domain);

/* The same, for variables that range over intervals. A later entry hides an earlier one. */
typedef struct {
    const Expr *var;
    Interval interval;
} VarInterval;
typedef LIST_OF(VarInterval) VarIntervals;
VarIntervals domain_intervals(Arena *arena, Domain domain);
Interval interval_eval_range(Analyzer *an, Range range, VarIntervals vars);
Interval interval_eval(Analyzer *an, const Expr *e, VarIntervals vars);
Interval interval_eval_ends(Analyzer *an, Interval interval, VarIntervals vars);
/* `vars`, narrowed towards the values at which `condition` is `truth`. */
VarIntervals intervals_where(Analyzer *an, VarIntervals vars, const Expr *condition, bool truth);

Interval interval_union(Analyzer *an, Interval a, Interval b);
Interval interval_intersect(Analyzer *an, Interval a, Interval b);

/* Whether all of `inner` is shown to lie in `outer`. */
bool interval_contains(Analyzer *an, Interval outer, Interval inner);
/* An interval that `parts` cover without a gap: the parts that cannot be joined are left out. */
Interval interval_join_touching(Analyzer *an, Intervals parts);

/* As a simplified range, or `fallback` if the interval is empty or has an unbounded end. */
Range interval_cover(Analyzer *an, Interval interval, Range fallback);

#endif
