/* Keeps the output of directives clear of faults in TVM's lowering. */
#ifndef PASSES_DIRECTIVES_TVM_WORKAROUNDS_H
#define PASSES_DIRECTIVES_TVM_WORKAROUNDS_H

#include "passes/schedule/schedule.h"

/* For after the last step. If the trace holds a directive of our own, steers TVM's lowering clear
 * of the faults that their output can bring out. */
void protect_from_lowering(Schedule *s);

#endif
