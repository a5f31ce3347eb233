/* What the steps on loops share. */
#ifndef PASSES_REWRITE_LOOPS_H
#define PASSES_REWRITE_LOOPS_H

#include "passes/schedule/schedule.h"

/* Refuses a loop that has annotations, a thread binding or a step; the second, also one that does
 * not start at 0. */
void require_unit_steps(Schedule *s, const Stmt *loop);
void require_plain_loop(Schedule *s, const Stmt *loop);

/* The factors of split and loop_partition, in the loop's type. At most one may be None; it is NULL
 * in the result, and `*missing` is its position, or -1. */
Exprs loop_factors(Schedule *s, const Stmt *loop, Values factors, int *missing);

/* `body`, doing nothing unless `condition` holds: as T.where on its blocks where that is enough. */
const Stmt *guard_body(Arena *arena, const Stmt *body, const Expr *condition);

/* Gives a loop another kind, without any check. `axis` is for LOOP_THREAD. */
void sch_set_loop_kind(Schedule *s, const Stmt *loop, LoopKind kind, ThreadAxis axis);

#endif
