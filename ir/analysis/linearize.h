/* One attempt of the solver. Others ask through solve.h. */
#ifndef IR_ANALYSIS_LINEARIZE_H
#define IR_ANALYSIS_LINEARIZE_H

#include "ir/analysis/solve.h"

typedef struct {
    Arena *arena;
    Domain domain;
    Exprs conditions;
    bool multiplies;
} Question;

/* Narrower and unsigned arithmetic wraps around, which rows cannot say. */
static inline bool is_wide(const Expr *e)
{
    return dtype_is_index(e->dtype) && e->dtype.bits >= 32;
}

/* With `values` for the `pinned` variables. Leaves in `*tangled` what kept it from being exact. */
Solution solve_linearized(Question q, Exprs pinned, const int64_t *values, Exprs *tangled);

#endif
