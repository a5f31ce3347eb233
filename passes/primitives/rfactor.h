/* What rfactor leaves to the end of a schedule. */
#ifndef PASSES_PRIMITIVES_RFACTOR_H
#define PASSES_PRIMITIVES_RFACTOR_H

#include "passes/schedule/schedule.h"

/* A guard can skip the first term of a partial result, and its init with it. Most schedules go on
 * to decompose the reduction, which starts them all; this adds that step where it is missing. Call
 * it after the last step on a function. */
void finish_partial_results(Schedule *s);

#endif
