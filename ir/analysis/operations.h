/* How much arithmetic a function does on its data. */
#ifndef IR_ANALYSIS_OPERATIONS_H
#define IR_ANALYSIS_OPERATIONS_H

#include "ir/subst.h"

/* With the constants of `sizes` put in. A multiply-add counts as two, and a call such as exp as
 * one; guards are taken to hold. NAN if the length of a loop depends on data. */
double count_operations(Arena *arena, const Func *func, const Subst *sizes);

#endif
