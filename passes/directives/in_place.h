#ifndef PASSES_DIRECTIVES_IN_PLACE_H
#define PASSES_DIRECTIVES_IN_PLACE_H

#include "passes/schedule/schedule.h"

/* For after the last step. If the trace holds a directive of our own, keeps TVM from running a
 * block in place that computes some cells twice. */
void keep_repeats_out_of_place(Schedule *s);

#endif
