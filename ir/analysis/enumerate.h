/* The executions of an access, one by one: the exact answer for small loops, where reasoning about
 * all of them at once gave none. */
#ifndef IR_ANALYSIS_ENUMERATE_H
#define IR_ANALYSIS_ENUMERATE_H

#include "ir/analysis/access.h"

/* One execution: the variables of the access's domain, and then the indices of its cell. */
typedef const int64_t *Point;
typedef LIST_OF(Point) Points;

/* The variables in the access's ranges, conditions and indices that its domain does not bind. */
void access_collect_symbols(Arena *arena, const Access *access, Exprs *symbols);

/* In program order, with `values` for `symbols`. False if there are too many, or if they depend on
 * data. */
bool access_points(Arena *arena, const Access *access, Exprs symbols, const int64_t *values,
                   Points *points);

#endif
