/* Checks on what the program really does. Each returns if the step is shown safe, refuses if it is
 * shown or likely to change the result, and warns if that rests on what we cannot decide. */
#ifndef PASSES_LEGALITY_LEGALITY_H
#define PASSES_LEGALITY_LEGALITY_H

#include "ir/analysis/dependence.h"
#include "passes/schedule/schedule.h"

/* Of a loop or a block of the current function; and of any statement in the body of `parent`. */
Footprint sch_footprint(Schedule *s, const Stmt *node);
Footprint sch_footprint_in(Schedule *s, const Stmt *parent, const Stmt *tree);
/* Every access to one buffer: in such a statement, and in the function. */
Accesses sch_accesses_in(Schedule *s, const Stmt *parent, const Stmt *tree, const Buffer *buffer);
Accesses sch_accesses_to(Schedule *s, const Buffer *buffer);
/* The access in a run where no size is 0, which is how a reduction's init is sure to run. */
Access with_positive_sizes(Schedule *s, Access access);
/* What the function asserts of its sizes before all else, as `bound` makes it do. The above
 * knows these too. */
Exprs asserted_facts(Schedule *s);

/* Whichever instance of one of these stores reaches a cell, it leaves the same value there, as long
 * as its operands do not change. */
bool cells_decide_values(Arena *arena, Accesses accesses);
/* However often a cell is computed within one iteration of the first `outer` loops, it ends up with
 * the same value. Unlike the above, this follows the operands. */
bool recomputes_same_values(Schedule *s, const Buffer *buffer, int outer);

/* The three outcomes for two accesses that must not touch one cell while `condition` (or NULL)
 * holds. `problem` opens the refusal: "loop i cannot run in parallel". */
void require_no_dependence(Schedule *s, Dependence *m, const Expr *condition, const char *problem);

/* The two may change places, within one iteration of their first `shared` loops. */
void require_independent(Schedule *s, Footprint a, Footprint b, int shared, const char *problem);

/* The iterations of a loop may run at once, as the kind and thread axis that it has now. */
void require_concurrent(Schedule *s, const Stmt *loop);
/* The same for each parallel, vector or thread loop around `node`, as far as `buffer` is concerned;
 * for after a step that moved a block under such loops. */
void require_concurrent_around(Schedule *s, const Stmt *node, const Buffer *buffer);

/* The loops of a perfect nest may run in this other order. */
void require_reorderable(Schedule *s, Stmts nest, Stmts reordered);

/* One statement of the body of `parent` may move past another. */
void require_passable(Schedule *s, const Stmt *parent, const Stmt *moved, const Stmt *crossed);

/* Sibling nests of one shape may share their loops, with their bodies running in this order. */
void require_mergeable(Schedule *s, const Stmts *nests, int count);

/* No thread reads what another wrote to its local memory, and no thread block or kernel what
 * another wrote to its shared memory. For after set_scope, a cache step, a move or a bind. */
void require_visible(Schedule *s, const Buffer *buffer);

#endif
