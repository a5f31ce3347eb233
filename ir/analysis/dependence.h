/* Whether two executions of accesses to one buffer can touch the same cell, and when. */
#ifndef IR_ANALYSIS_DEPENDENCE_H
#define IR_ANALYSIS_DEPENDENCE_H

#include "ir/analysis/access.h"

/* An execution of `a` and one of `b` (which may be `a` again) at the same cell, within the same
 * iteration of their first `shared` loops. */
typedef struct Dependence Dependence;
Dependence *dependence_new(Arena *arena, const Access *a, const Access *b, int shared);
const Access *dependence_side(const Dependence *m, int side); /* 0 for `a`, 1 for `b` */

/* A quick proof that `e`, over the loops around both, has the same value in both executions. Loads
 * are taken to be of buffers that do not change in between. */
bool dependence_agrees(Dependence *m, const Expr *e);

/* `e` as b's execution sees it. Expressions stand for a's execution as they are. */
const Expr *dependence_in_b(Dependence *m, const Expr *e);

/* The condition that any of `list` has another value in b's execution than in a's. */
const Expr *dependence_differs(Dependence *m, Exprs list);

/* Can they touch one cell while `condition` holds? It may be NULL. */
Solution dependence_solve(Dependence *m, const Expr *condition);
bool dependence_is_impossible(Dependence *m, const Expr *condition); /* seeks no example */

/* The condition that one side comes first if all loops run in order, going by the first `depth`
 * loops; and by the text too, if those are all that the two share. */
const Expr *dependence_runs_first(Dependence *m, int side, int depth);

/* `the write to B[vi] in block "B" at i = 0 and the read of B[vi - 1] at i = 1 touch the same cell`
 */
const char *dependence_text(Dependence *m, const Solution *solution);

/* The condition that the first list comes before the second in lexicographic order. */
const Expr *lexically_before(Arena *arena, Exprs a, Exprs b);

#endif
