/* The legality analyses, put to a function as it stands. */
#ifndef PASSES_LEGALITY_CHECK_H
#define PASSES_LEGALITY_CHECK_H

#include "passes/schedule/schedule.h"

/* Races, accesses out of bounds and undefined names, as DIAG_REFUSED; assumptions and narrow
 * declarations, as warnings. */
void check_func(Arena *arena, const Func *func, Dialect dialect, Diags *diags);

/* Warns of each block of `func`, the schedule's input, that touches more than it declares. */
void warn_of_narrow_regions(Schedule *s, const Func *func);

/* For after the last step: warns of local and shared memory that is used on both sides of a thread
 * binding. Each step had to allow that, since a later one might have bound the other side. */
void warn_of_unfinished_kernels(Schedule *s);

#endif
