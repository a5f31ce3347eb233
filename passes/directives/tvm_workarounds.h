/* Keeps scheduled functions clear of faults in TVM's lowering. */
#ifndef PASSES_DIRECTIVES_TVM_WORKAROUNDS_H
#define PASSES_DIRECTIVES_TVM_WORKAROUNDS_H

#include "passes/schedule/schedule.h"

/* For after the last step. Keeps the guards of reductions across threads; and if the trace holds a
 * step of our own, steers TVM's lowering clear of the faults that such output can bring out. */
void protect_from_lowering(Schedule *s);

#endif
