/* The legality analyses, put to a function as it stands. */
#ifndef PASSES_LEGALITY_CHECK_H
#define PASSES_LEGALITY_CHECK_H

#include "passes/schedule/schedule.h"

/* Races, accesses out of bounds and undefined names, as DIAG_REFUSED; assumptions and narrow
 * declarations, as warnings. */
void check_func(Arena *arena, const Func *func, Dialect dialect, Diags *diags);

/* Warns of each block of `func`, the schedule's input, that touches more than it declares. */
void warn_of_narrow_regions(Schedule *s, const Func *func);

/* Refuses the faults that `check` finds now but not in `original`, and runs finish_kernels. Call it
 * after the last step on a function. */
void audit_steps(Schedule *s, const Func *original);

/* What each step had to allow of local and shared memory, since a later one might have bound or
 * moved a loop. */
void finish_kernels(Schedule *s);

#endif
