/* Whether a write reaches a cell. That asks "for all, there is", which the solver cannot. So the
 * write is turned into conditions on the cell, under which some execution of it surely stores
 * there. */
#ifndef IR_ANALYSIS_COVERAGE_H
#define IR_ANALYSIS_COVERAGE_H

#include "ir/analysis/access.h"

/* Appends such conditions for one iteration of the first `level` loops; they speak of those loops
 * and of `cell`. False if none are found. Only the write's domain, indices and conditions are used.
 */
bool cover_conditions(Arena *arena, const Access *write, int level, Exprs cell, Exprs *conditions);

/* `e` with each of `values` written as its partner in `names`, where that rids it of `loops`; as it
 * is, where that cannot be done. */
const Expr *expr_in_terms_of(Arena *arena, const Expr *e, Exprs values, Exprs names, Domain loops);

#endif
