/* What is known at one point of a program, and what follows from it. The analyzer answers first,
 * since it is quick and handles products of sizes; the solver then decides what is linear. */
#ifndef IR_ANALYSIS_PREMISES_H
#define IR_ANALYSIS_PREMISES_H

#include "ir/analysis/solve.h"
#include "ir/stmt.h"

/* Copies share the analyzer. So one that is extended must be dropped before the original is used
 * again, by premises_restore on the original. */
typedef struct {
    Analyzer *an;
    int mark;
    Domain domain;
    Exprs conditions;
} Premises;

Premises premises_new(Arena *arena, Domain domain, Exprs conditions);
Premises premises_with(Premises p, Domain domain, Exprs conditions);
Premises premises_assuming(Premises p, const Expr *condition);
void premises_restore(Premises p);

bool premises_imply(Premises p, const Expr *claim);
bool premises_imply_all(Premises p, Exprs claims);

/* Each symbolic size of a parameter is at least 1, and the assertions that open the body hold. */
Exprs func_facts(Arena *arena, const Func *func);

#endif
